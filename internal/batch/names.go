package batch

import (
	"hash/fnv"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

const (
	// NameLength is the length of every batch name.
	NameLength = 46
	// JobNameLength is the length of every job name.
	JobNameLength = NameLength + 1 + suffixLength
	suffixLength  = 8
	alphabet      = "0123456789abcdefghijklmnopqrstuvwxyz"
)

// A job's name is its batch's name and a suffix that looks random, as in Radix. The suffix is
//
//	(sequence number * suffixStep + hash of the batch's name) mod suffixSpace
//
// in base 36. That can be reversed, so names never collide, and the
// store finds a job by its name without a column or an index for it.
const (
	suffixSpace uint64 = 36 * 36 * 36 * 36 * 36 * 36 * 36 * 36
	// suffixStep is coprime to 36, so it has an inverse. It divides the space
	// near the golden ratio, so the names of neighbouring jobs look unrelated.
	suffixStep uint64 = 1743541808669
)

// suffixStepInverse undoes a multiplication by suffixStep.
var suffixStepInverse = new(big.Int).ModInverse(
	new(big.Int).SetUint64(suffixStep),
	new(big.Int).SetUint64(suffixSpace),
).Uint64()

// NewName makes a batch name in Radix's format. random returns a number below its argument.
func NewName(component string, now time.Time, random func(int) int) string {
	letters := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[random(len(alphabet))]
		}
		return string(text)
	}
	// The component's name is cut or padded, so that all names have the same length.
	prefix := component[:min(len(component), 12)]
	prefix += letters(16 - len(prefix))
	timestamp := now.UTC().Format("20060102150405")
	return "batch-" + prefix + "-" + timestamp + "-" + letters(suffixLength)
}

// JobName names the job with sequence number seq in the named batch.
// A runner's negative number gives a name of the same form, which is no job's.
func JobName(batchName string, seq int32) string {
	code := (multiplyMod(uint64(uint32(seq)), suffixStep) + suffixOffset(batchName)) % suffixSpace
	suffix := strconv.FormatUint(code, 36)
	return batchName + "-" + strings.Repeat("0", suffixLength-len(suffix)) + suffix
}

// ParseJobName reverses JobName. Letter case is ignored.
func ParseJobName(name string) (batchName string, seq int32, ok bool) {
	name = strings.ToLower(name)
	if len(name) != JobNameLength || name[NameLength] != '-' {
		return "", 0, false
	}
	batchName = name[:NameLength]
	code, err := strconv.ParseUint(name[NameLength+1:], 36, 64)
	if err != nil || !ValidName(batchName) {
		return "", 0, false
	}
	product := (code + suffixSpace - suffixOffset(batchName)) % suffixSpace
	number := multiplyMod(product, suffixStepInverse)
	if number > math.MaxInt32 {
		return "", 0, false
	}
	return batchName, int32(number), true
}

// ValidName reports whether name could be a batch's.
func ValidName(name string) bool {
	return len(name) == NameLength && strings.Trim(name, alphabet+"-") == ""
}

// AttemptName names an attempt's Kubernetes Job.
func AttemptName(jobName string, attempt int32) string {
	if attempt == 1 {
		return jobName
	}
	return jobName + "-" + strconv.Itoa(int(attempt))
}

// multiplyMod gives n * factor mod suffixSpace. The product may not fit in 64 bits.
func multiplyMod(n, factor uint64) uint64 {
	high, low := bits.Mul64(n, factor)
	return bits.Rem64(high, low, suffixSpace)
}

// suffixOffset makes the suffixes of one batch differ from those of another.
func suffixOffset(batchName string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(batchName))
	return hash.Sum64() % suffixSpace
}
