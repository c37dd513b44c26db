// Patterns, templates, flags, URLs, paths, addresses and structured logs.
package main

import (
	"flag"
	"fmt"
	"go/format"
	html "html/template"
	"log"
	"log/slog"
	"net"
	"net/mail"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/tabwriter"
	"text/template"
	"time"
)

type Item struct {
	Name  string
	Price float64
}

func (i Item) Times(n int) float64 { return i.Price * float64(n) }

var verbose = flag.Bool("verbose", false, "say more")

func main() {
	pattern := regexp.MustCompile(`(?i)(?P<word>\p{L}+)-(\d{2,})`)
	fmt.Println(pattern.FindAllStringSubmatch("Größe-42 x-1 ΑΒ-100", -1), pattern.ReplaceAllString("ab-12", "$2:${word}"))
	fmt.Println(regexp.Compile(`a(b`))

	items := map[string]Item{"b": {"<tea>", 2.5}, "a": {"jam", 4}}
	const page = `{{range $k, $v := .}}{{$k}}={{.Name | upper}} {{.Times 3 | printf "%.2f"}}{{if gt .Price 3.0}}!{{end}}; {{end}}` + "\n"
	functions := map[string]any{"upper": strings.ToUpper}
	fmt.Println(template.Must(template.New("t").Funcs(functions).Parse(page)).Execute(os.Stdout, items))
	fmt.Println(html.Must(html.New("h").Funcs(functions).Parse(page)).Execute(os.Stdout, items))
	fmt.Println(template.Must(template.New("t").Parse("{{.Missing}}")).Execute(os.Stdout, Item{}))

	flag.Parse()
	flags := flag.NewFlagSet("demo", flag.ContinueOnError)
	flags.SetOutput(os.Stdout)
	wait, count := flags.Duration("wait", time.Second, "how `long`"), flags.Int("n", 1, "a count")
	fmt.Println(flags.Parse([]string{"-wait=1m30s", "--n", "0x10", "rest"}), *wait, *count, flags.Args(), *verbose)
	fmt.Println(flags.Parse([]string{"-n", "many"}))

	link, err := url.Parse("https://me:p%40ss@[::1]:8080/a%2Fb/../c?q=1+2&q=%C3%A9#top")
	fmt.Println(link.Hostname(), link.Query(), link.JoinPath("d e"), link.Redacted(), err)
	fmt.Println(filepath.Rel("/a/b", "/a/c/d.txt"))
	fmt.Println(filepath.Match("*.[a-h]o", "main.go"))
	fmt.Println(filepath.Join("a", "..", "..", "b//c"), filepath.IsLocal("../x"))

	fmt.Println(net.ParseCIDR("2001:db8::1/32"))
	fmt.Println(net.ParseMAC("no"))
	for _, address := range []string{"a:1", "[::1]:1", ":", "a", "::1", "[a]", "[a]b:1", "[a]:1:2", "[a:1", "a[:1", "a]:1", "[a]:1]", "[[a]:1"} {
		fmt.Println(net.SplitHostPort(address))
	}
	fmt.Println(mail.ParseAddress("=?utf-8?q?J=C3=B6rg?= <j@example.com>"))

	timeless := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}
	slog.New(slog.NewJSONHandler(os.Stdout, timeless)).WithGroup("g").Warn("sold", "item", items["a"], "in", time.Minute)
	slog.New(slog.NewTextHandler(os.Stdout, timeless)).With("n", 1).Info("two words", slog.Group("g", "ok", true))
	log.SetOutput(os.Stdout)
	log.SetFlags(log.Lshortfile)
	slog.Info("through log", "k", "v")

	source, err := format.Source([]byte("package p\nfunc f( a,b int)int{return a+b*2}"))
	fmt.Println(string(source), err)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 1, '.', 0)
	fmt.Fprint(table, "a\tbb\tc\nddd\te\tf\n")
	table.Flush()
}
