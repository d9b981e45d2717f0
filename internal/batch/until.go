package batch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/batchyard/batchyard/api"
)

const (
	maxUntilBytes = 1024   // the longest condition
	maxUntilCost  = 10_000 // a condition has no loops, so only string functions come near it
)

// statistics are what a condition can read of a metric.
var statistics = []string{"min", "max", "mean", "sum", "count"}

// untilEnvironment declares what a condition can use. It has no macros, and so no loops.
//
// Every number is a double, literals too. CEL does not mix kinds of number,
// and in integers `failed / finished > 0.5` would not mean what it says.
var untilEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.ClearMacros(),
		cel.CrossTypeNumericComparisons(true),
		cel.Variable("succeeded", cel.DoubleType),
		cel.Variable("failed", cel.DoubleType),
		cel.Variable("active", cel.DoubleType),
		cel.Variable("finished", cel.DoubleType),
		cel.Variable("metrics", cel.MapType(cel.StringType, cel.MapType(cel.StringType, cel.DoubleType))),
	)
})

// A Metric sums up the values that a batch's jobs reported under one name.
type Metric struct {
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	Sum   float64 `json:"sum"`
	Count int     `json:"count"`
	// Peak is the largest magnitude that has gone into Sum since Sum was last added up afresh.
	// Taking a huge value out again leaves rounding errors, and Peak tells the store when to recompute.
	Peak float64 `json:"peak"`
}

// An Until is a compiled condition that ends a batch. It is safe for concurrent use.
type Until struct {
	program cel.Program
	metrics []string // the names that it reads
}

// CompileUntil checks and compiles a CEL condition.
func CompileUntil(expr string) (*Until, error) {
	if fault := TextFault(expr, maxUntilBytes); fault != "" {
		return nil, errors.New(fault)
	}
	env, err := untilEnvironment()
	if err != nil {
		return nil, fmt.Errorf("set up CEL: %w", err)
	}
	parsed, issues := env.Parse(expr)
	if issues.Err() != nil {
		return nil, untilError(issues)
	}
	metrics, err := metricsRead(parsed.NativeRep())
	if err != nil {
		return nil, err
	}
	integersToDoubles(parsed.NativeRep())
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, untilError(issues)
	}
	if !checked.OutputType().IsExactType(cel.BoolType) {
		return nil, errors.New("must be true or false, such as succeeded >= 10")
	}
	program, err := env.Program(checked, cel.CostLimit(maxUntilCost))
	if err != nil {
		return nil, fmt.Errorf("cannot be evaluated: %w", err)
	}
	return &Until{program: program, metrics: metrics}, nil
}

// integersToDoubles rewrites each integer literal, so that `succeeded >= 10` means `succeeded >= 10.0`.
func integersToDoubles(tree *ast.AST) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if integer, ok := e.AsLiteral().(types.Int); ok {
			e.SetKindCase(ast.NewExprFactory().NewLiteral(e.ID(), types.Double(integer)))
		}
	}))
}

// Holds evaluates the condition. It is false while its value depends on a
// metric that nobody has reported.
func (u *Until) Holds(counts api.Counts, metrics map[string]Metric) bool {
	reported := make(map[string]map[string]float64, len(u.metrics))
	for _, name := range u.metrics {
		m := metrics[name]
		if m.Count <= 0 {
			continue
		}
		count := float64(m.Count)
		reported[name] = map[string]float64{
			"min":   m.Min,
			"max":   m.Max,
			"mean":  m.Sum / count,
			"sum":   m.Sum,
			"count": count,
		}
	}
	value, _, err := u.program.Eval(map[string]any{
		"succeeded": float64(counts.Succeeded),
		"failed":    float64(counts.Failed),
		"active":    float64(counts.Active),
		"finished":  float64(counts.Succeeded + counts.Failed + counts.Stopped),
		"metrics":   reported,
	})
	return err == nil && value == types.True
}

// metricsRead lists the metrics that a condition reads, and refuses any use but
// metrics.NAME.STATISTIC: a misspelt statistic would be false for ever.
func metricsRead(tree *ast.AST) ([]string, error) {
	var names []string
	for _, ident := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if strings.TrimPrefix(ident.AsIdent(), ".") != "metrics" {
			continue
		}
		metric, name := memberOf(ident)
		if metric == nil {
			return nil, errors.New(`read a metric as metrics.NAME.min or metrics["NAME"].min`)
		}
		_, statistic := memberOf(metric)
		if !slices.Contains(statistics, statistic) {
			choices := strings.Join(statistics, ", .")
			return nil, fmt.Errorf("the metric %s must be followed by one of .%s", Excerpt(name), choices)
		}
		names = append(names, name)
	}
	return names, nil
}

// memberOf returns the expression e.key or e["key"] that holds e, if there is one.
func memberOf(e ast.NavigableExpr) (member ast.NavigableExpr, key string) {
	parent, ok := e.Parent()
	if !ok {
		return nil, ""
	}
	switch {
	case parent.Kind() == ast.SelectKind:
		return parent, parent.AsSelect().FieldName()
	case parent.Kind() == ast.CallKind && parent.AsCall().FunctionName() == operators.Index:
		if key, ok := parent.AsCall().Args()[1].AsLiteral().(types.String); ok {
			return parent, string(key)
		}
	}
	return nil, ""
}

// untilError turns CEL's first complaint into a message for the caller.
func untilError(issues *cel.Issues) error {
	first := issues.Errors()[0]
	message := first.Message
	if strings.HasPrefix(message, "undeclared reference") {
		message += "; use succeeded, failed, active, finished or metrics"
	}
	return fmt.Errorf("at column %d: %s", max(first.Location.Column(), 0)+1, message)
}
