package cloud

import "testing"

func TestImpact(t *testing.T) {
	for _, test := range []struct {
		edit Edit
		want Impact
	}{
		{Edit{Type: "aws_eks_cluster", Path: "name", From: "a", To: "a"}, Keeps},
		{Edit{Type: "aws_eks_cluster", Path: "name", From: "a", To: "b"}, Replaces},
		{Edit{Type: "aws_eks_cluster", Path: "name", From: "a", To: Unknown}, MayReplace},
		{Edit{Type: "aws_eks_cluster", Path: "invented", From: "a", To: "b"}, Unlisted},
		{Edit{Type: "google_container_cluster", Path: "node_config.oauth_scopes", From: List("a", "b"), To: List("b", "a")}, Keeps},
	} {
		if got := test.edit.Impact(); got != test.want {
			t.Errorf("%+v: got %d, want %d", test.edit, got, test.want)
		}
	}
}
