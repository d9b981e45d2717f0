package decode

import "testing"

func TestMisspeltFindsSlipsButNotOtherWords(t *testing.T) {
	known := []string{"name", "batch", "status", "since", "id", "jobName"}
	for word, want := range map[string]string{
		"job_name": "jobName", "Names": "name", "batches": "batch", "ids": "id", "stauts": "status", "batc": "batch",
		"date": "", "note": "", "game": "", "patch": "", "nonce": "", "ip": "", "": "",
	} {
		if got := Misspelt(word, known); got != want {
			t.Errorf("%q gave %q, want %q", word, got, want)
		}
	}
}
