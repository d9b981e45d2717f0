package batch

import (
	"hash/fnv"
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

	// A job's suffix is its sequence number sent through a bijection on the
	// 36^8 suffixes, so names never collide and need neither column nor index.
	suffixSpace uint64 = 36 * 36 * 36 * 36 * 36 * 36 * 36 * 36
	suffixStep  uint64 = 1743541808669 // coprime to 36; near the golden ratio, so neighbours look unrelated
)

var suffixStepInverse = new(big.Int).ModInverse(new(big.Int).SetUint64(suffixStep), new(big.Int).SetUint64(suffixSpace)).Uint64()

// NewName makes a batch name in Radix's format. random returns a number below its argument.
func NewName(component string, now time.Time, random func(int) int) string {
	letters := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[random(len(alphabet))]
		}
		return string(text)
	}
	part := component[:min(len(component), 12)]
	return "batch-" + part + letters(16-len(part)) + "-" + now.UTC().Format("20060102150405") + "-" + letters(suffixLength)
}

// JobName names the job with sequence number seq in the named batch.
func JobName(batchName string, seq int32) string {
	code := (scale(uint64(seq), suffixStep) + suffixOffset(batchName)) % suffixSpace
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
	number := scale((code+suffixSpace-suffixOffset(batchName))%suffixSpace, suffixStepInverse)
	if number >= 1<<31 {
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

func scale(n, factor uint64) uint64 {
	high, low := bits.Mul64(n, factor)
	return bits.Rem64(high, low, suffixSpace)
}

func suffixOffset(batchName string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(batchName))
	return hash.Sum64() % suffixSpace
}
