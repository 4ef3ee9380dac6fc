package listing

import "regexp"

// The lines that a terminal shows around a listing. An error from the listing
// tool itself, such as "ls: Permission denied", is not among them: it means
// that names are missing.
var (
	summary = regexp.MustCompile(`^(Found \d+ items|Total (Objects|Size): .*|TOTAL: \d+ objects, .*)$`)

	logLine = regexp.MustCompile(`^` + logPrefix + `(TRACE|DEBUG|INFO|WARN|WARNING)[\]: \t]` +
		`|^(SLF4J(\(\w\))?:|log4j:|Warning: |DEPRECATED: |Instead use the hdfs command|(NOTE: )?Picked up \w+:)` +
		`|^(OpenJDK|Java HotSpot\S*) .*warning|^\w{3} \d+, \d{4} [\d:]+ [AP]M \w+\.`)

	// startupError is an error that the tool got over, if a listing follows it.
	startupError = regexp.MustCompile(`^` + logPrefix + `(ERROR|SEVERE)[\]: \t]` +
		`|^(Caused by: )?(\w+\.)+\w*(Exception|Error)\b|^at [\w.$/<>]+\(.*\)|^\.\.\. \d+ more$`)

	// listCommand matches a command that lists, after any prompt or none.
	listCommand = regexp.MustCompile(`(^|[$#%>❯➜»λ!]\s*|[$#%>❯➜»λ] .* )(\S*/)?(` + hadoopCommand + `|aws .*s3 ls|gsutil .*ls|gcloud storage ls|find)( |$)`)

	// prompt matches the common prompts, before any command or none.
	prompt = regexp.MustCompile(`^(\(\S+\) )?(\[[^\]]*@[^\]]*\]|[\w.-]+@[\w.-]+([: ]\S*)? ?|(ba|z)?sh-[\d.]+|PS .*|~\S* ?)?[$#%>❯]( |$)`)

	// filter matches a command that leaves names out.
	filter = regexp.MustCompile(`\|\s*(e?grep|head|tail)\b|\s-(maxdepth|i?name|i?path|newer|mtime|mmin)\s`)

	hadoop = regexp.MustCompile(hadoopCommand + `|NativeCodeLoader`)
)

const (
	// logPrefix is a time and a thread's name, in the layouts of log4j.
	logPrefix     = `(\[?\d[\d/:.,TZ +-]*\]?\s+)?(\[[^\]]*\]\s+|main\s+)?\[?`
	hadoopCommand = `hdfs dfs|hadoop d?fs`
)
