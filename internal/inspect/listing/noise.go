package listing

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The lines that a terminal shows around a listing. An error from the listing
// tool itself, such as "ls: Permission denied", is not among them: it means
// that names are missing.
var (
	summary = regexp.MustCompile(`^(Found (\d+) items|Total (Objects|Size): .*|TOTAL: \d+ objects, .*)$`)

	logLine = regexp.MustCompile(`^` + logPrefix + `(TRACE|DEBUG|INFO|WARN|WARNING)[\]: \t]` +
		`|^(SLF4J(\(\w\))?:|log4j:|[Ww]arning: |DEPRECATED: |Instead use the hdfs command|(NOTE: )?Picked up \w+:)` +
		`|^(OpenJDK|Java HotSpot\S*) .*warning|^\w{3} \d+, \d{4} [\d:]+ [AP]M \w+\.` +
		`|^[IW]\d{4} \d\d:\d\d|^\S+\.py:\d+: \w*Warning: |^warnings\.warn\(`)

	// chatter is what ssh, kubectl and gcloud add.
	chatter = regexp.MustCompile(`^(Last login: |(Shared c|C)onnection to \S+ closed\.$|Defaulted container |Updates are available for |please run:$)`)

	// startupError is an error that the tool got over, if a listing follows it.
	startupError = regexp.MustCompile(`^` + logPrefix + `(ERROR|SEVERE)[\]: \t]` +
		`|^(Caused by: )?(\w+\.)+\w*(Exception|Error)\b|^at [\w.$/<>]+\(.*\)|^\.\.\. \d+ more$`)

	// listCommand matches a command that lists, after any prompt or none.
	listCommand     = regexp.MustCompile(`(^|^(\+|%sh|sudo|time) (.* )?|[$#%>❯➜»λ!]\s*|[$#%>❯➜»λ] .* )` + listTool)
	bareListCommand = regexp.MustCompile(`^` + listTool)

	// prompt matches the common prompts, before any command or none.
	prompt = regexp.MustCompile(`^(\(\S+\) )?(\[[^\]]*@[^\]]*\]|[\w.-]+@[\w.-]+([: ].*)?|[\w.-]+:\S+ [\w.-]+|-?(ba|z)?sh-[\d.]+` +
		`|PS .*|[A-Z]:\\.*|~\S* ?|/\S* )?[$#%>❯]( |$)|^➜ `)

	colour = regexp.MustCompile(`\x1b\[[\d;?]*[a-zA-Z]`)

	// filter matches a command that leaves names out.
	filter = regexp.MustCompile(`\|\s*([ef]?grep|rg|head|tail)\b|\s-(maxdepth|i?name|i?path|i?regex|newer\w*|mtime|mmin|size|type d)(\s|$)`)

	hadoop = regexp.MustCompile(hadoopCommand + `|NativeCodeLoader`)
)

const (
	// logPrefix is a time and a thread's name, in the layouts of log4j and Airflow.
	logPrefix     = `(\[?\d[\d/:.,TZ +-]*(UTC)?\]?\s+)?(\[[^\]]*\]\s+|\{\S+\}\s+|main\s+)?\[?`
	hadoopCommand = `hdfs dfs|hadoop d?fs`
	listTool      = `(\S*/)?(` + hadoopCommand + `|aws .*s3 ls|gsutil .*ls|gcloud storage ls|find)( |$)`
)

// skipNoise reports whether line is a summary, a log line, a shell prompt or a code fence.
func (p *parser) skipNoise(line string) (bool, error) {
	if strings.HasPrefix(line, "```") { // pasted from Markdown
		return true, nil
	}
	if !strings.ContainsAny(line, " $#%>❯(") { // most paths need no more than this
		return false, nil
	}
	line = strings.TrimSpace(colour.ReplaceAllString(line, ""))
	above := p.firstLine == 0
	switch {
	case summary.MatchString(line):
		if size, err := strconv.Atoi(summary.FindStringSubmatch(line)[2]); err == nil {
			p.counted = append(p.counted, block{len(p.Entries), size})
		}
	case logLine.MatchString(line), above && startupError.MatchString(line):
		p.FromHadoop = p.FromHadoop || above && hadoop.MatchString(line)
	case listCommand.MatchString(line) && (above || prompt.MatchString(line)):
		return true, p.noteCommand(line)
	default:
		return prompt.MatchString(line) || chatter.MatchString(line), nil
	}
	return true, nil
}

// noteCommand takes a line that has a command that lists.
func (p *parser) noteCommand(line string) error {
	if filter.MatchString(line) {
		return fmt.Errorf("line %d: the command %.80q leaves names out; list the whole destination", p.line, line)
	}
	if p.firstLine == 0 {
		p.FromHadoop = hadoop.MatchString(line)
	}
	return nil
}
