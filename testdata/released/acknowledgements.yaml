# Each form acknowledges a commit that moves the HelmRelease shop/db to another namespace.
# The commit adds `file` with `text`, and has `message`. Its pull request has `description`.
# Not held: a marker in prose, in a string or after other words of a comment, and the
# annotation in a program or outside an object's annotations. These no longer count.
YAML comment: {file: note.yaml, text: "# helmguard:replace shop/db no data in it\n", reason: no data in it}
YAML comment after a value: {file: note.yml, text: "a: b # helmguard:replace shop/db\n"}
comment with a colon: {file: note.yaml, text: "# helmguard:replace: shop/db\n"}
HCL hash comment: {file: note.tf, text: "# helmguard:replace shop/db\n"}
HCL slash comment: {file: note.tf, text: "// helmguard:replace shop/db\n"}
variable file comment: {file: note.tfvars, text: "# helmguard:replace shop/db\n"}
program slash comment: {file: index.ts, text: "// helmguard:replace shop/db\n"}
program hash comment: {file: main.py, text: "# helmguard:replace shop/db\n"}
comment in any other file: {file: run.sh, text: "# helmguard:replace shop/db\n"}

annotation:
  file: note.yaml
  text: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: note\n  annotations:\n    helmguard/replace: shop/db no data in it\n"
  reason: no data in it
annotation in JSON:
  file: note.json
  text: '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "note", "annotations": {"helmguard/replace": "shop/db"}}}'
annotation in HCL:
  file: note.tf
  text: "locals {\n  annotations = {\n    \"helmguard/replace\" = \"shop/db\"\n  }\n}\n"
common annotation:
  file: other/kustomization.yaml
  text: "resources: []\ncommonAnnotations:\n  helmguard/replace: shop/db\n"

trailer: {message: "Helmguard-Replace: shop/db no data in it", reason: no data in it}
trailer in lower case: {message: "helmguard-replace: shop/db"}
trailer in a squashed list: {message: "* Helmguard-Replace: shop/db"}
trailer in a description: {description: "It moves.\r\n\r\nHelmguard-Replace: shop/db\r\n"}
trailer in code marks: {description: "`Helmguard-Replace: shop/db`"}
flag: {flag: --replace shop/db}

any name: {message: "Helmguard-Replace: shop/*"}
any namespace: {message: "Helmguard-Replace: */db"}
wildcards in words: {message: "Helmguard-Replace: s*p/d*"}
quoted pattern: {message: 'Helmguard-Replace: "shop/db", as planned', reason: as planned}
owner: {message: "Helmguard-Replace: HelmRelease/shop/db"}
