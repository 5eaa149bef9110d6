//go:build conformance

package conformance

// sampleFiles are what the samples read.
var sampleFiles = map[string]string{
	"data/text.txt":     "héllo\r\nworld\n",
	"data/bytes.bin":    "\x00\xff\xfe\x01",
	"data/empty.txt":    "",
	"data/bom.txt":      "\uFEFFa\n",
	"data/.hidden.txt":  "h",
	"data/sub/deep.txt": "d",
	"list.tftpl":        "%{ for item in items ~}\n${upper(prefix)}-${item}\n%{ endfor ~}\n",
}

// functionSamples holds one expression a line. KEY stands for a private key, and
// CIPHERTEXT for a text encrypted with it.
const functionSamples = `
abs(-1.5)
basename(abspath("data/../data/text.txt"))
file(abspath("data/text.txt"))
[alltrue([]), alltrue([true, "true"]), alltrue([true, false])]
alltrue([true, null])
[anytrue([]), anytrue([false, "true"]), anytrue([false])]
anytrue([false, null])
base64decode("aMOpbGxv")
try(base64decode("/w=="), "refused")
base64encode("héllo")
[base64gzip("héllo héllo héllo"), base64gzip("")]
base64sha256("héllo")
base64sha512("héllo")
[basename("a/b.txt"), basename("a/b/"), basename(""), basename("/")]
[can(regex("^a", "b")), can({ a = 1 }.a), can({ a = 1 }.b)]
[ceil(1.1), ceil(-1.1), floor(1.9), floor(-1.1)]
chomp("a\r\n\n")
chunklist(["a", "b", "c"], 2)
[cidrhost("10.1.0.0/16", 258), cidrhost("10.1.0.0/16", -2), cidrhost("fd00::/64", 34)]
cidrhost("010.001.0.0/16", 1)
cidrnetmask("172.16.0.0/12")
try(cidrnetmask("fd00::/64"), "refused")
[cidrsubnet("10.1.0.0/16", 8, 3), cidrsubnet("fd00::/56", 16, 162)]
cidrsubnet("fd00::/32", 40, 1)
[cidrsubnet("010.1.2.3/16", 0, 0), cidrsubnet("10.0.0.0/8", "24", 255), cidrnetmask("010.0.0.0/8"), cidrsubnets("010.0.0.0/8", 1)]
[try(cidrsubnet("10.0.0.0/8", 2, 4), "refused"), try(cidrsubnet("10.0.0.0/8", 25, 0), "refused"), try(cidrsubnet("10.0.0.0/8", 1.5, 0), "refused")]
cidrsubnets("10.1.0.0/16", 4, 4, 8, 4)
[coalesce("", null, "b"), coalesce(1, 2)]
coalesce(1, "a")
coalescelist([], ["a"])
compact(["a", "", null, "b"])
concat(["a"], [], [1, ["b"]])
[contains(["a"], "a"), contains(["1"], 1), contains(toset(["a"]), "b")]
csvdecode("a,b\n1,\"2,3\"\n")
[dirname("a/b.txt"), dirname("a/b/"), dirname("a"), dirname("")]
distinct(["b", "a", "b"])
distinct([1, "1", 2])
[element(["a", "b"], 3), element(["a", "b"], 0)]
element(tolist(["a", "b", "c"]), -1)
[endswith("ab", "b"), endswith("ab", "a"), startswith("ab", "a"), startswith("ab", "b")]
ephemeralasnull({ a = "b" })
[file("data/text.txt"), file("${path.module}/data/empty.txt")]
file("data/bom.txt")
[for f in ["text.txt", "bytes.bin", "empty.txt", "bom.txt"] : filebase64("data/${f}")]
[for f in ["text.txt", "bytes.bin", "empty.txt", "bom.txt"] : filebase64sha256("data/${f}")]
[for f in ["text.txt", "bytes.bin", "empty.txt", "bom.txt"] : filebase64sha512("data/${f}")]
[for f in ["text.txt", "bytes.bin", "empty.txt", "bom.txt"] : filemd5("data/${f}")]
[for f in ["text.txt", "bytes.bin", "empty.txt", "bom.txt"] : filesha1("data/${f}")]
[for f in ["text.txt", "bytes.bin", "empty.txt", "bom.txt"] : filesha256("data/${f}")]
[for f in ["text.txt", "bytes.bin", "empty.txt", "bom.txt"] : filesha512("data/${f}")]
[fileexists("data/text.txt"), fileexists("data/none")]
[fileset("data", "*.txt"), fileset(path.module, "data/**"), fileset("data", "**/*.{txt,bin}"), fileset("none", "*")]
fileset("data/sub", "../[a-e]*.txt")
fileset("data", "./sub/*")
flatten([["a", ["b"]], [], toset(["d", "c"]), { e = ["f"] }])
[format("%s-%s", "a", 1), format("%03d %5.2f %q %v %%", 7, 1.5, "a", ["b"]), format("%[2]s%[1]s", "a", "b")]
formatdate("YYYY-MM-DD hh:mm ZZZ", "2024-02-29T01:02:03Z")
formatlist("%s-%s", ["a", "b"], "c")
indent(2, "a\nb")
index(["a", "b"], "b")
try(index(["a"], "b"), "refused")
[issensitive("a"), nonsensitive(issensitive(sensitive("a")))]
[join("-", ["a", 1, true]), join("", []), join("-", ["a"], ["b"]), join("-", toset(["b", "a"]))]
jsondecode("{\"a\": [1, 2.50, 1e3, null, \"\\u00e9\"]}")
jsonencode({ b = "<&>", a = [1.50, null] })
[keys({ b = 1, a = 2 }), values({ b = 1, a = 2 })]
[length("héé👾"), length([1]), length({ a = 1, b = 2 }), length(toset(["a", "a"]))]
[log(16, 2), pow(2, 10), signum(-3)]
[lookup({ a = "b" }, "a", "c"), lookup({ a = "b" }, "x", "c"), lookup({ a = "b" }, "a"), lookup({ a = null }, "a", "c")]
[lower("ÉA"), upper("éa"), title("a b-c")]
[matchkeys(["a", "b", "c"], ["x", "y", "x"], ["x"]), matchkeys(["a"], ["x"], ["y"]), matchkeys(["a", "b"], [1, 2], ["2"])]
matchkeys(["a"], ["x"], [])
[max(1, "3", 2), min([4, 2]...)]
[md5("é"), sha1("é"), sha256("é"), sha512("é")]
merge({ a = 1, b = { c = 1 } }, null, { b = { d = 2 } })
[one([]), one(["a"]), one(toset(["a", "a"]))]
try(one(["a", "b"]), "refused")
[parseint("ff", 16), parseint("-10", 2)]
pathexpand("a/b")
[range(3), range(1, 8, 3), range(3, 1)]
[regex("[a-z]+", "1ab2"), regex("(a)(b)", "ab"), regex("(?P<x>a)", "a"), regexall("[0-9]", "1a2")]
[replace("a.b.c", ".", "-"), replace("a12", "/([0-9])/", "<$1>"), replace("a/b", "/", "-")]
reverse(["a", 1])
rsadecrypt(CIPHERTEXT, KEY)
[setintersection(["a", "b"], ["b", "c"]), setsubtract(["a", "b"], ["b"]), setunion(["b"], ["a", 1])]
[setproduct(["b", "a"], [1, 2]), setproduct(toset(["b", "a"]), ["c"])]
slice(["a", "b", "c"], 1, 3)
sort(["b", "10", "9", "A"])
[split(",", "a,,b"), split(",", "")]
[strcontains("abc", "b"), strcontains("abc", "x")]
strrev("héllo")
[substr("héllo", 1, 3), substr("hello", -3, -1), substr("hi", 0, 53)]
[sum([1, 2.5, "3"]), sum(toset([1, 1, 2]))]
try(sum([]), "refused")
templatefile("list.tftpl", { prefix = "p", items = ["a", "b"] })
templatestring(local.template, { name = "a" })
[textdecodebase64("aADpAA==", "UTF-16LE"), textencodebase64("hé", "UTF-16LE"), textencodebase64("hé", "ISO-8859-1")]
timeadd("2024-02-28T23:00:00Z", "90m")
[timecmp("2024-01-01T01:00:00+01:00", "2024-01-01T00:00:00Z"), timecmp("2023-01-01T00:00:00Z", "2024-01-01T00:00:00Z")]
[tobool("true"), tobool(null), tonumber("1.50"), tostring(1.50), tostring(true), tostring(null)]
try(tostring([]), "refused")
[tolist(["b", "a"]), tolist(toset(["b", "a"])), tomap({ a = "b" })]
tolist(["a", 1, true])
tomap({ a = "b", c = 1 })
[toset(["b", "a", "b"]), toset([10, 9])]
toset(["a", 1, "1"])
[transpose({ a = ["1", "2"], b = ["2"] }), transpose({})]
[trim("?a!", "!?"), trimprefix("aab", "a"), trimsuffix("abb", "b"), trimspace(" a\n")]
try({ a = 1 }.b, tonumber("x"), "c")
urlencode("a b/é&~")
[uuidv5("dns", "example.com"), uuidv5("6ba7b811-9dad-11d1-80b4-00c04fd430c8", "a")]
yamldecode("a: &x [1, 1.50, '1', ~]\nb: *x\n")
yamldecode("[yes, no, on, y, True, 0x10, 010, 0o10, 1_000, 1e3, 2024-01-02]")
yamlencode({ b = ["c", 1], a = "multi\nline" })
zipmap(["b", "a", "b"], [1, 2, 3])
core::upper("a")
[convert(1, string), convert("1.50", number), convert("true", bool), convert(null, string)]
[convert(["b", 1, "b"], set(string)), convert([1, "a"], list(any)), convert({ a = "1" }, map(number))]
convert({ a = 1, c = 2 }, object({ a = string, b = optional(number) }))
[can(convert("a", number)), can(convert({}, list(string))), can(convert([1], tuple([string])))]
`
