package eval

import (
	"math/big"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	subnets "github.com/apparentlymart/go-cidr/cidr"
	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var leadingZeros = regexp.MustCompile(`\b0+(\d)`)

// lenientPrefix lets a function take an IPv4 prefix with leading zeros, which
// Terraform reads as decimal and Go refuses.
func lenientPrefix(f function.Function) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			prefix := leadingZeros.ReplaceAllString(args[0].AsString(), "$1")
			return f.Call(slices.Concat([]cty.Value{cty.StringVal(prefix)}, args[1:]))
		},
	})
}

func cidrNetmask(args ...string) (cty.Value, error) {
	if strings.Contains(args[0], ":") {
		return cty.NilVal, errArgument
	}
	return cidr.Netmask(cty.StringVal(args[0]))
}

// cidrSubnet mirrors CidrSubnetFunc of Terraform 1.16, which adds any number of bits. The library's stops at 32.
func cidrSubnet(args ...string) (cty.Value, error) {
	_, network, errPrefix := net.ParseCIDR(args[0])
	added, errAdded := strconv.Atoi(args[1])
	number, whole := new(big.Int).SetString(args[2], 10)
	if errPrefix != nil || errAdded != nil || !whole {
		return cty.NilVal, errArgument
	}
	subnet, err := subnets.SubnetBig(network, added, number)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(subnet.String()), nil
}

func cidrContains(args ...string) (cty.Value, error) {
	outer, errOuter := netip.ParsePrefix(args[0])
	inner, errInner := netip.ParsePrefix(args[1])
	if address, err := netip.ParseAddr(args[1]); err == nil {
		inner, errInner = netip.PrefixFrom(address, address.BitLen()), nil
	}
	if errOuter != nil || errInner != nil || outer.Addr().Is4() != inner.Addr().Is4() {
		return cty.NilVal, errArgument
	}
	return cty.BoolVal(inner.Bits() >= outer.Bits() && outer.Contains(inner.Addr())), nil
}
