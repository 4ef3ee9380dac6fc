package page

import (
	"cmp"
	_ "embed" // the page of plots
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Plots is a page of plots on logarithmic axes, and a table. It needs no script.
type Plots struct {
	Title, Subtitle, XLabel string
	Plots                   []Plot
	TableTitle              string
	Header                  []string
	Rows                    [][]string
	Notes                   []string
}

// Plot is some lines. A line's place among them gives it its style.
type Plot struct {
	Title string
	// Word words a value of y.
	Word  func(float64) string
	Lines []Line
}

// Line is points, in order of x. Those with a y of 0 cannot be drawn.
type Line struct {
	Name   string
	Points [][2]float64
}

//go:embed plots.html
var plotsHTML string

// WritePlots writes the page.
func WritePlots(w io.Writer, p *Plots) error {
	layout, err := template.New("plots").Funcs(template.FuncMap{"draw": draw}).Parse(plotsHTML)
	if err != nil {
		return err
	}
	return render(w, layout, map[string]any{"Page": p, "Style": template.CSS(style)})
}

// The plotting area, within the view box of plots.html.
const (
	plotLeft, plotRight = 76, 370
	plotTop, plotBottom = 14, 290
	labelHeight         = 17
	lineStyles          = 9 // in plots.html
)

// drawing is a Plot in the view box's units.
type drawing struct {
	XTicks, YTicks []mark
	Lines          []drawnLine
	// Zero names the lines that are 0 throughout.
	Zero string
}

type mark struct {
	X, Y float64
	Text string
}

type drawnLine struct {
	Style  int
	Points []mark
	// Label stands right of End, the last point, and clear of the other labels.
	End, Label mark
}

// axis maps whole powers of ten onto a stretch of the view box.
type axis struct{ low, high, from, to float64 }

func newAxis(values []float64, from, to float64) axis {
	low := math.Floor(math.Log10(slices.Min(values)) + 1e-9)
	return axis{low, max(math.Ceil(math.Log10(slices.Max(values))-1e-9), low+1), from, to}
}

func (a axis) place(v float64) float64 {
	return math.Round(a.from + (a.to-a.from)*(math.Log10(v)-a.low)/(a.high-a.low))
}

func (a axis) ticks(word func(float64) string) (ticks []mark) {
	for power := a.low; power <= a.high; power += math.Ceil((a.high - a.low) / 10) {
		v := math.Pow(10, power)
		ticks = append(ticks, mark{a.place(v), a.place(v), word(v)})
	}
	return ticks
}

func draw(p Plot) (d drawing) {
	var xs, ys []float64
	var zero []string
	for _, line := range p.Lines {
		before := len(xs)
		for _, point := range line.Points {
			if point[1] > 0 {
				xs = append(xs, point[0])
				ys = append(ys, point[1])
			}
		}
		if len(xs) == before && len(line.Points) > 0 {
			zero = append(zero, line.Name)
		}
	}
	d.Zero = strings.Join(zero, ", ")
	if xs == nil {
		return d
	}
	x := newAxis(xs, plotLeft, plotRight)
	y := newAxis(ys, plotBottom, plotTop)
	d.XTicks = x.ticks(humanize.Commaf)
	d.YTicks = y.ticks(p.Word)
	for i, line := range p.Lines {
		drawn := drawnLine{Style: i % lineStyles}
		for _, point := range line.Points {
			if point[1] > 0 {
				drawn.End = mark{x.place(point[0]), y.place(point[1]), fmt.Sprintf("%s at %s: %s", line.Name, humanize.Commaf(point[0]), p.Word(point[1]))}
				drawn.Points = append(drawn.Points, drawn.End)
				drawn.Label = mark{plotRight + 26, drawn.End.Y, line.Name}
			}
		}
		if drawn.Points != nil {
			d.Lines = append(d.Lines, drawn)
		}
	}
	spreadLabels(d.Lines)
	return d
}

// spreadLabels pushes labels down until none overlap, then up until all fit.
func spreadLabels(lines []drawnLine) {
	slices.SortStableFunc(lines, func(a, b drawnLine) int { return cmp.Compare(a.Label.Y, b.Label.Y) })
	for i := 1; i < len(lines); i++ {
		lines[i].Label.Y = max(lines[i].Label.Y, lines[i-1].Label.Y+labelHeight)
	}
	for i := range lines {
		lines[i].Label.Y = min(lines[i].Label.Y, float64(plotBottom-(len(lines)-1-i)*labelHeight))
	}
}
