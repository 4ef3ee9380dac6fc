// Package hadoopconf reads Hadoop's and Spark's configuration, and picks and
// sets up the committer that it describes.
package hadoopconf

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 16 << 20
	sparkPrefix = "spark.hadoop."
	fromFlag    = "--conf"
)

// Conf is a configuration.
type Conf struct {
	// Values has every key that was set, without any "spark.hadoop." prefix.
	Values map[string]string
	// Spark says that it came from a Spark defaults file.
	Spark bool

	origins map[string]string // where each key was set, for messages
}

// entry is one setting of a file.
type entry struct {
	key, value string
	line       int
}

// Load reads file, unless it is "", and then the key=value pairs, which
// override it. The file is Hadoop's XML or Java properties.
func Load(file string, pairs []string) (Conf, error) {
	c := Conf{Values: map[string]string{}, origins: map[string]string{}}
	if file != "" {
		text, err := readText(file)
		if err == nil {
			err = c.addFile(file, text)
		}
		if err != nil {
			return Conf{}, err
		}
	}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || strings.TrimSpace(key) == "" {
			return Conf{}, fmt.Errorf("%s %q: write it as key=value, such as %s=1", fromFlag, pair, keyAlgorithm)
		}
		c.set(key, value, fromFlag)
	}
	if _, err := c.settings(); err != nil {
		return Conf{}, err
	}
	return c, nil
}

func readText(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	decoded := transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileSize+1))
	if len(text) > maxFileSize {
		return "", fmt.Errorf("%s: a configuration file may have at most %d MiB", file, maxFileSize>>20)
	}
	return string(text), err
}

func (c *Conf) addFile(file, text string) error {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return fmt.Errorf("%s:%d: a NUL byte; save the file as UTF-8 text", file, 1+strings.Count(text[:at], "\n"))
	}
	isXML := strings.EqualFold(filepath.Ext(file), ".xml") || strings.HasPrefix(strings.TrimSpace(text), "<")
	parse := parseProperties
	if isXML {
		parse = parseSite
	}
	entries, err := parse(text)
	if bad, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s:%d: %s", file, bad.line, bad.problem)
	}
	c.Spark = !isXML && strings.Contains(strings.ToLower(filepath.Base(file)), "spark")
	// Spark reads only the keys with its prefix, so those win.
	for _, prefixed := range []bool{false, true} {
		for _, e := range entries {
			if strings.HasPrefix(e.key, "spark.") == prefixed {
				c.Spark = c.Spark || prefixed && !isXML
				c.set(e.key, e.value, fmt.Sprintf("%s:%d", file, e.line))
			}
		}
	}
	return err
}

func (c *Conf) set(key, value, origin string) {
	key = canonicalKey(key)
	c.Values[key] = strings.TrimSpace(value)
	c.origins[key] = origin
}

func canonicalKey(key string) string {
	key = strings.TrimPrefix(strings.TrimSpace(key), sparkPrefix)
	if key == keySetupCleanupRenamed {
		return keySetupCleanup
	}
	return key
}

// errorAt starts a message with where key was set, if that is known.
func (c Conf) errorAt(key string, err error) error {
	if origin := c.origins[key]; origin != "" {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return err
}
