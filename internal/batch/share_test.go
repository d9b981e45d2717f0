package batch

import "testing"

func TestShareRoundsExactly(t *testing.T) {
	for _, test := range []struct {
		text               string
		total, floor, ceil int
	}{
		{"3", 2, 3, 3},
		{"0%", 10, 0, 0},
		{" 5 % ", 30, 1, 2},
		{"7%", 100, 7, 7}, // 0.07 * 100 is above 7 in floating point
		{"29%", 100, 29, 29},
		{"0.001%", 100_000, 1, 1},
		{"100%", 9, 9, 9},
	} {
		share, err := ParseShare(test.text)
		if err != nil || share.Floor(test.total) != test.floor || share.Ceil(test.total) != test.ceil {
			t.Errorf("%q of %d is %d to %d, %v", test.text, test.total, share.Floor(test.total), share.Ceil(test.total), err)
		}
	}
}

func TestShareRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", "%", "-1", "0.5", "101%", "NaN%", "1e1%", "2,5%", "99999999999"} {
		if _, err := ParseShare(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
