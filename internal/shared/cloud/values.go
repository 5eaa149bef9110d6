package cloud

// values holds what a name or a trigger often refers to, as in Terraform 1.16, terraform-provider-random 3.9,
// terraform-provider-tls 4.2, terraform-provider-helm 3.1 and terraform-provider-kubernetes 3.2.
var values = map[string]*Resource{
	"terraform_data":  {replacing: "triggers_replace", inPlace: "*"},
	"null_resource":   {replacing: "triggers"},
	"time_static":     {replacing: "triggers rfc3339?"},
	"time_sleep":      {replacing: "triggers", inPlace: "*"},
	"random_bytes":    random("length"),
	"random_id":       random("byte_length prefix"),
	"random_integer":  random("min max seed"),
	"random_password": random(characters),
	"random_pet":      random("length=2 prefix separator=-"),
	"random_shuffle":  random("input result_count seed"),
	"random_string":   random(characters),
	"random_uuid":     random(""),
	"tls_private_key": {replacing: "algorithm ecdsa_curve=P224 rsa_bits=2048"},

	"helm_release":            {replacing: "name namespace=default", inPlace: "*"},
	"kubernetes_namespace":    namespace,
	"kubernetes_namespace_v1": namespace,
}

const characters = "length lower=true upper=true special=true number?true numeric?true min_lower min_numeric min_special min_upper override_special"

var namespace = &Resource{replacing: "metadata{ name? generate_name }", inPlace: "*"}

func random(replacing string) *Resource { return &Resource{replacing: "keepers " + replacing} }
