package console

import (
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestPercentIsZeroOrAHundredOnlyWhenItIs(t *testing.T) {
	for share, want := range map[float64]string{
		0: "0%", 0.0001: "<0.1%", 0.004: "0.4%", 0.29: "29%", 1.0 / 3: "33.3%", 0.996: "99.6%", 0.9999: ">99.9%", 1: "100%",
	} {
		if got := percentDone(share); got != want {
			t.Errorf("%v is shown as %s, want %s", share, got, want)
		}
	}
}

func TestAMetricKeepsItsDigits(t *testing.T) {
	for value, want := range map[float64]string{
		25_000_000_000: "25000000000", 1234567.125: "1234567.125", -0.00004: "-0.00004", 1e-9: "1e-9", 6.02e23: "6.02e+23",
	} {
		got, err := metric(value)
		if err != nil || got != want {
			t.Errorf("%v is shown as %s (%v), want %s", value, got, err, want)
		}
	}
}

func TestABatchThatIsSetAsideDoesNotLookHealthy(t *testing.T) {
	if got := badgeText(api.BatchStatus{Condition: api.ConditionActive, Reason: "SetAside"}); got != "SetAside" {
		t.Errorf("its badge says %s", got)
	}
}
