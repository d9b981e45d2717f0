package batch

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestNamesHaveRadixsFormatAndSuitKubernetes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	format := regexp.MustCompile(`^batch-[a-z0-9-]{16}-20300101000100-[a-z0-9]{8}-[a-z0-9]{8}$`)
	for _, component := range []string{"a", "compute", "a2345678901-x", strings.Repeat("x", 50)} {
		batchName := NewName(component, second(60), random.IntN)
		for _, seq := range []int32{0, 1, 99_999, math.MaxInt32, random.Int32()} {
			name := JobName(batchName, seq)
			if !format.MatchString(name) || !strings.HasPrefix(name, "batch-"+component[:min(len(component), 12)]) {
				t.Errorf("job %d of component %s is named %s", seq, component, name)
			}
			if gotBatch, gotSeq, ok := ParseJobName(strings.ToUpper(name)); !ok || gotBatch != batchName || gotSeq != seq {
				t.Errorf("%s reads as job %d of %q", name, gotSeq, gotBatch)
			}
			for _, attempt := range []int32{1, 2, 11, 9_999_999} {
				kubeName := AttemptName(name, attempt)
				if faults := validation.IsDNS1035Label(kubeName); faults != nil || (kubeName == name) != (attempt == 1) {
					t.Errorf("attempt %d is named %s: %v", attempt, kubeName, faults)
				}
			}
		}
	}
}

func TestParseJobNameRefusesOtherText(t *testing.T) {
	batchName := NewName("compute", second(0), func(int) int { return 0 })
	name := JobName(batchName, 3)
	for _, text := range []string{
		"", batchName, name + "-2", name[:len(name)-1], batchName + "_" + name[NameLength+1:], batchName + "-+0000001",
		"\x00" + name[1:], name[:10] + "/" + name[11:],
	} {
		if _, _, ok := ParseJobName(text); ok {
			t.Errorf("%q was accepted", text)
		}
	}
}
