package display

import (
	"strings"
	"testing"
)

func TestIDsAreCutLastAndStayDistinct(t *testing.T) {
	rows := [][]string{
		{"lr=0.1,optimiser=adam,depth=2", "Failed", "The program exited with code 3."},
		{"lr=0.1,optimiser=adam,depth=4", "Failed", "The program exited with code 3."},
	}
	for columns, want := range map[int]string{
		55: "lr=0.1,optimiser=adam,depth=4  Failed  The program exi…\n",
		40: "lr=0.1,optimiser=adam,depth=4  Failed\n",
		24: "lr=0.1,optimis…4  Failed\n",
	} {
		var out strings.Builder
		terminal(&out, columns).Table([]string{"ID", "STATUS", "MESSAGE"}, rows)
		if !strings.HasSuffix(out.String(), want) {
			t.Errorf("at %d columns, want the last row %q:\n%s", columns, want, out.String())
		}
	}
}
