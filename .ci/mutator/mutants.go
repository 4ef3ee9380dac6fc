package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// mutant is one small change to the source.
type mutant struct {
	// name holds no line number, so that it outlasts edits elsewhere in the file.
	name string
	at   token.Position
}

// rewriter puts all mutants into the source at once, each behind a switch, so
// that the tests are built only once.
type rewriter struct {
	mutants []mutant

	fset    *token.FileSet
	src     []byte
	prefix  string // of the names in this declaration
	seen    map[string]int
	patches []patch
}

// patch replaces src[from:to].
type patch struct {
	from, to int
	text     string
}

var (
	negated  = map[token.Token]string{token.EQL: "!=", token.NEQ: "==", token.LSS: ">=", token.LEQ: ">", token.GTR: "<=", token.GEQ: "<"}
	boundary = map[token.Token]string{token.LSS: "<=", token.LEQ: "<", token.GTR: ">=", token.GEQ: ">"}
	// storeCalls change the store and return only an error.
	storeCalls = []string{
		"AbortUpload", "CompleteUpload", "DeleteOrFail", "Discard", "Exchange", "MkdirsOrFail", "PutIfAbsent",
		"RenameNoReplace", "RenameOrFail", "SyncDir", "SyncPath", "WriteFile",
	}
)

// rewrite returns the file with its mutants in it, and adds them to r.mutants.
func (r *rewriter) rewrite(name string, src []byte) (string, error) {
	*r = rewriter{mutants: r.mutants, fset: token.NewFileSet(), src: src, seen: map[string]int{}}
	file, err := parser.ParseFile(r.fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			r.prefix = name + " " + f.Name.Name
			r.visit(f.Body)
		}
	}
	// The sort is stable: at one offset, wrappers open from the outside in and close from the inside out.
	slices.SortStableFunc(r.patches, func(a, b patch) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var out strings.Builder
	done := 0
	for _, p := range r.patches {
		out.Write(src[done:p.from])
		out.WriteString(p.text)
		done = p.to
	}
	return out.String() + string(src[done:]), nil
}

func (r *rewriter) visit(root ast.Node) {
	var closers []patch
	conditions := map[ast.Node]bool{}
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil {
			r.patches = append(r.patches, closers[len(closers)-1])
			closers = closers[:len(closers)-1]
			return true
		}
		for _, e := range conditionsOf(n) {
			conditions[e] = true
		}
		before, after := r.mutate(n, conditions[n])
		r.replace(n.Pos(), n.Pos(), before)
		closers = append(closers, patch{r.offset(n.End()), r.offset(n.End()), after})
		return true
	})
}

// conditionsOf returns the children of n that must be booleans.
func conditionsOf(n ast.Node) (conditions []ast.Expr) {
	switch n := n.(type) {
	case *ast.IfStmt:
		return []ast.Expr{n.Cond}
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			return []ast.Expr{n.X, n.Y}
		}
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			if n.Tag == nil {
				conditions = append(conditions, clause.(*ast.CaseClause).List...)
			}
		}
	}
	return conditions
}

// mutate returns the text to put around n, and patches any operator within it.
func (r *rewriter) mutate(n ast.Node, isCondition bool) (before, after string) {
	flip := func(change string) (string, string) {
		return fmt.Sprintf("(mutated(%d) != (", r.add(n, change)), "))"
	}
	switch n := n.(type) {
	case *ast.BinaryExpr:
		operator := func(text string) { r.replace(n.OpPos, n.OpPos+token.Pos(len(n.Op.String())), text) }
		literal, _ := n.Y.(*ast.BasicLit)
		switch {
		case boundary[n.Op] != "":
			operator(",")
			return fmt.Sprintf("mutatedOrder(%d, %d, %q, ", r.add(n, negated[n.Op]), r.add(n, boundary[n.Op]), n.Op), ")"
		case negated[n.Op] != "":
			return flip(negated[n.Op])
		case n.Op == token.LAND || n.Op == token.LOR:
			operator(", func() bool { return ")
			other := map[token.Token]string{token.LAND: "||", token.LOR: "&&"}[n.Op]
			r.joinLines(n.OpPos+2, n.Y.Pos())
			return fmt.Sprintf("mutatedLogic(%d, %t, ", r.add(n, other), n.Op == token.LOR), "})"
		case (n.Op == token.ADD || n.Op == token.SUB) && literal != nil && literal.Kind == token.INT:
			operator(",")
			return fmt.Sprintf("mutatedSum(%d, %t, ", r.add(n, "opposite sign"), n.Op == token.ADD), ")"
		}
	case *ast.UnaryExpr:
		if n.Op == token.NOT {
			return flip("negated")
		}
	case *ast.IncDecStmt:
		r.replace(n.TokPos, n.End(), fmt.Sprintf(" += mutatedSum(%d, %t, 0, 1)", r.add(n, "opposite sign"), n.Tok == token.INC))
	case *ast.Ident:
		isCondition = isCondition || n.Name == "true" || n.Name == "false"
	case *ast.CallExpr:
		if method, ok := n.Fun.(*ast.SelectorExpr); ok && slices.Contains(storeCalls, method.Sel.Name) {
			return fmt.Sprintf("mutatedCall(%d, func() error { return ", r.add(n, "skipped")), " })"
		}
	case *ast.ParenExpr:
		return "", ""
	}
	if isCondition {
		return flip("negated")
	}
	return "", ""
}

// joinLines keeps a line break from ending the return statement that an operand is put in.
func (r *rewriter) joinLines(from, to token.Pos) { r.replace(from, to, "") }

func (r *rewriter) offset(p token.Pos) int { return r.fset.Position(p).Offset }

func (r *rewriter) replace(from, to token.Pos, text string) {
	r.patches = append(r.patches, patch{r.offset(from), r.offset(to), text})
}

// add notes a mutant of n, and returns its number.
func (r *rewriter) add(n ast.Node, change string) int {
	text := strings.Join(strings.Fields(string(r.src[r.offset(n.Pos()):r.offset(n.End())])), " ")
	name := fmt.Sprintf("%s: %s [%s]", r.prefix, text, change)
	r.seen[name]++
	if r.seen[name] > 1 {
		name += fmt.Sprint(" #", r.seen[name])
	}
	r.mutants = append(r.mutants, mutant{name, r.fset.Position(n.Pos())})
	return len(r.mutants) - 1
}

// switches is the rest of a file that joins the mutated package. MUTANT is the
// number of the mutant in force. The file MUTANTS_REACHED gets the number of
// each that would have changed a value.
const switches = `
import ("cmp"; "fmt"; "os"; "strconv"; "sync")

var (
	mutantInForce, noMutant = strconv.Atoi(os.Getenv("MUTANT"))
	mutantLog, noMutantLog  = os.OpenFile(os.Getenv("MUTANTS_REACHED"), os.O_WRONLY|os.O_APPEND, 0)
	mutantsReached          sync.Map
)

func mutated(n int) bool {
	if noMutantLog == nil {
		if _, logged := mutantsReached.LoadOrStore(n, true); !logged {
			fmt.Fprintln(mutantLog, n)
		}
	}
	return noMutant == nil && n == mutantInForce
}

func mutatedOrder[T cmp.Ordered](negated, boundary int, op string, a, b T) bool {
	if a == b {
		return (len(op) == 2) != mutated(boundary) != mutated(negated)
	}
	return (a < b) == (op[0] == '<') != mutated(negated)
}

func mutatedLogic(n int, or, a bool, b func() bool) bool {
	if a == (or != mutated(n)) {
		return a
	}
	return b()
}

func mutatedSum[T ~int | ~uint](n int, adds bool, a, b T) T {
	if adds != mutated(n) {
		return a + b
	}
	return a - b
}

func mutatedCall(n int, call func() error) error {
	if mutated(n) {
		return nil
	}
	return call()
}
`
