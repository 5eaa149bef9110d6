package eval

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding/ianaindex"
)

// The functions of this file are Terraform's and OpenTofu's own, which no library has.

// digests holds what each file function makes of a file's bytes, without "file" in its name.
var digests = map[string]func(string) string{
	"md5": digest(md5.New, hex.EncodeToString), "sha1": digest(sha1.New, hex.EncodeToString),
	"sha256": digest(sha256.New, hex.EncodeToString), "sha512": digest(sha512.New, hex.EncodeToString),
	"base64sha256": digest(sha256.New, base64.StdEncoding.EncodeToString),
	"base64sha512": digest(sha512.New, base64.StdEncoding.EncodeToString),
	"base64":       func(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) },
}

func digest(newHash func() hash.Hash, encode func([]byte) string) func(string) string {
	return func(data string) string {
		sum := newHash()
		_, _ = io.WriteString(sum, data)
		return encode(sum.Sum(nil))
	}
}

// base64Decode stands in for the library's, which logs a result that is not UTF-8. That may be a key.
func base64Decode(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(data) {
		return "", errArgument
	}
	return string(data), nil
}

// base64Gzip flushes before it closes, as Terraform does, which adds an empty block.
func base64Gzip(text string) (string, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, text)
	err = errors.Join(err, writer.Flush(), writer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

func base64Gunzip(text string) (string, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return "", err
	}
	unpacked, err := io.ReadAll(reader)
	return string(unpacked), err
}

var errArgument = errors.New("an argument is not valid")

func textEncode(args ...string) (cty.Value, error) {
	codec, _ := ianaindex.IANA.Encoding(args[1])
	if codec == nil {
		return cty.NilVal, errArgument
	}
	data, err := codec.NewEncoder().Bytes([]byte(args[0]))
	return cty.StringVal(base64.StdEncoding.EncodeToString(data)), err
}

func textDecode(args ...string) (cty.Value, error) {
	codec, _ := ianaindex.IANA.Encoding(args[1])
	data, err := base64.StdEncoding.DecodeString(args[0])
	if codec == nil || err != nil {
		return cty.NilVal, errArgument
	}
	text, err := codec.NewDecoder().Bytes(data)
	if bytes.ContainsRune(text, utf8.RuneError) {
		err = errArgument
	}
	return cty.StringVal(string(text)), err
}

func timeCompare(args ...string) (cty.Value, error) {
	first, errFirst := time.Parse(time.RFC3339, args[0])
	second, errSecond := time.Parse(time.RFC3339, args[1])
	return cty.NumberIntVal(int64(first.Compare(second))), errors.Join(errFirst, errSecond)
}

var aList = function.Parameter{Type: anyList}

var matchKeysFunc = function.New(&function.Spec{
	Params: []function.Parameter{aList, aList, aList},
	Type:   function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
		if common == cty.NilType || args[0].LengthInt() != args[1].LengthInt() {
			return cty.NilVal, errArgument
		}
		keys, errKeys := convert.Convert(args[1], common)
		wanted, errWanted := convert.Convert(args[2], cty.Set(common.ElementType()))
		if err := errors.Join(errKeys, errWanted); err != nil {
			return cty.NilVal, err
		}
		var matches []cty.Value
		for i, key := range keys.AsValueSlice() {
			if wanted.HasElement(key).True() {
				matches = append(matches, args[0].Index(cty.NumberIntVal(int64(i))))
			}
		}
		if matches == nil {
			return cty.ListValEmpty(args[0].Type().ElementType()), nil
		}
		return cty.ListVal(matches), nil
	},
})

var transposeFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.Map(cty.List(cty.String))}},
	Type:   function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		keys := map[string][]cty.Value{}
		for key, list := range args[0].Elements() {
			for _, item := range list.AsValueSlice() {
				keys[item.AsString()] = append(keys[item.AsString()], key)
			}
		}
		lists := make(map[string]cty.Value, len(keys))
		for item, holders := range keys {
			lists[item] = cty.ListVal(holders)
		}
		if len(lists) == 0 {
			return cty.MapValEmpty(cty.List(cty.String)), nil
		}
		return cty.MapVal(lists), nil
	},
})
