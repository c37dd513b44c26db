//! `//go:embed`.

use std::process::Command;

use crate::{assert_prints, assert_refused, folder, gort};

fn program(name: &str, source: &str) -> Command {
    let files = [
        ("main.go", &*format!("package main\n{source}")),
        ("a b.txt", "größe\r\n\0"),
        ("site/index.html", "<p>"),
        ("site/css/a.css", ""),
        ("site/css-old", "x"),
        ("site/.hidden", "h"),
        ("site/_drafts/d", "d"),
        ("site/other/go.mod", "module other"),
    ];
    let mut command = gort(&["run", "."]);
    command.current_dir(folder(name, &files));
    command
}

#[test]
fn files_become_strings_bytes_and_file_systems() {
    let source = r#"import ("embed"; "fmt"; "io"; "io/fs")
        type name string
        var early = len(text)
        //go:embed "a b.txt"
        var text name
        var (
            //go:embed site/[^a-h._]*.ht?l
            page []byte
            //go:embed site
            //go:embed site/index.html `a b.txt`
            site embed.FS
            //go:embed all:site
            all embed.FS
        )
        func main() {
            page[1] = 'b'
            fmt.Printf("%d %q %s\n", early, text, page)
            for _, files := range []embed.FS{site, all, {}} {
                fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
                    fmt.Print(path, ",")
                    return nil
                })
                fmt.Println()
            }
            file, _ := site.Open("site/index.html")
            file.(io.Seeker).Seek(-2, io.SeekEnd)
            fmt.Println(io.ReadAll(file))
            fmt.Println(file.Stat())
            fmt.Println(site.ReadFile("site/css"))
            fmt.Println(site.Open("./site"))
        }"#;
    let expected = "10 \"größe\\r\\n\\x00\" <b>\n\
        .,a b.txt,site,site/css,site/css/a.css,site/css-old,site/index.html,\n\
        .,site,site/.hidden,site/_drafts,site/_drafts/d,site/css,site/css/a.css,site/css-old,site/index.html,\n\
        .,\n[112 62] <nil>\n-r--r--r-- 3 0001-01-01 00:00:00 index.html <nil>\n\
        [] read site/css: is a directory\n<nil> open ./site: file does not exist\n";
    assert_prints(&mut program("embedded", source), expected);
}

#[test]
fn mistakes_get_go_s_errors() {
    for (pattern, declaration, expected) in [
        ("none", "s string", "main.go:3:1: pattern none: no matching files found"),
        ("../x", "s string", "invalid pattern syntax"),
        ("[", "s string", "invalid pattern syntax"),
        ("\"a b", "s string", "invalid quoted string"),
        ("", "s string", "usage: //go:embed pattern..."),
        ("site/other", "s string", "cannot embed directory site/other: in different module"),
        ("site", "s string", "multiple files for type string"),
        ("main.go", "s int", "cannot apply to var of type int"),
        ("main.go", "s, t string", "cannot apply to multiple vars"),
        ("main.go", "s = \"\"", "cannot apply to var with initializer"),
    ] {
        let source = format!("import _ \"embed\"\n//go:embed {pattern}\nvar {declaration}");
        assert_refused(&mut program("wrongly embedded", &source), expected);
    }
    for (source, expected) in [
        ("//go:embed main.go\nvar s string", "requires import \"embed\""),
        ("func f() {\n//go:embed main.go\nvar _ string\n}", "inside func"),
        ("import _ \"embed\"\n//go:embed main.go\nconst s = 1", "misplaced go:embed directive"),
    ] {
        assert_refused(&mut program("wrongly embedded", source), expected);
    }
}
