package yamlfile

import (
	"strings"
	"testing"
)

func TestACommaInsideBracesIsADoubtThatNamesTheKeyItMakes(t *testing.T) {
	for text, want := range map[string]string{
		"values: {cpu: 0,5}":                  `line 1: values.5: the comma after "0" makes "5" a key with no value`,
		"values: { memory: 1,5Gi }":           `"5Gi"`,
		"values: {CITY: Tromsø, Bodø, N: 2}":  `"Bodø"`,
		"values: {\r\n  sites: a,b\r\n}":      "line 2: values.b",
		"volume: {size: 1,5G}":                "volume.5G",
		"values: {A: 1, EMPTY: , LAST: }":     "",
		"values: {A: '1,5', B: null, C: 2,}":  "",
		"values: {\n  A: 1,\n  EMPTY:\n  }\n": "",
		"values:\n  A: 0,5\n  EMPTY:\n":       "",
	} {
		var target struct {
			Values map[string]string `json:"values"`
			Volume struct {
				Size string `json:"size"`
			} `json:"volume"`
		}
		file, err := Read([]byte(text), &target)
		if err == nil {
			err = file.Err()
		}
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		doubts := file.Doubts.Error()
		if !strings.Contains(doubts, want) || want == "" && doubts != "" {
			t.Errorf("%q gave the doubts %q, want %q", text, doubts, want)
		}
	}
}

func TestAnErrorComesWithTheDoubtThatExplainsIt(t *testing.T) {
	var target struct {
		Volume struct {
			Size string `json:"size"`
		} `json:"volume"`
	}
	file, err := Read([]byte("volume: {size: 1,5G}"), &target)
	if err != nil {
		t.Fatal(err)
	}
	err = file.Err(file.Unknown...)
	if err == nil || !strings.Contains(err.Error(), `the comma after "1"`) {
		t.Errorf("got %v", err)
	}
}
