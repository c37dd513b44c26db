use std::num::NonZero;

use gort::runtime::{Config, ConfigError, Scan, Strategy};

fn with(variable: &str, value: &str) -> Result<Config, ConfigError> {
    Config::from_variables(|name| (name == variable).then(|| value.into()))
}

#[test]
fn every_variable_is_read_with_go_s_spellings() {
    let usual = Config::default;
    let stressed = Config {
        gc_trace: true,
        stack_stress: NonZero::new(7),
        gc_stress: NonZero::new(9),
        ..usual()
    };
    for (variable, value, expected) in [
        ("GOCOPYSTACK", "0", Config { strategy: Strategy::Segmented, ..usual() }),
        ("GOCOPYSTACK", "1", usual()),
        ("GOCOPYSTACK", "", usual()),
        ("GOPRECISESTACK", "0\r", Config { scan: Scan::Conservative, ..usual() }),
        ("GOMAXPROCS", "3", Config { workers: NonZero::new(3), ..usual() }),
        ("GOGC", "off", Config { gc_percent: None, ..usual() }),
        ("GOGC", "-1", Config { gc_percent: None, ..usual() }),
        ("GOGC", "0", Config { gc_percent: Some(0), ..usual() }),
        ("GOMEMLIMIT", "512MiB", Config { soft_limit: Some(512 << 20), ..usual() }),
        ("GOMEMLIMIT", "1000", Config { soft_limit: Some(1000), ..usual() }),
        ("GOMEMLIMIT", "off", usual()),
        ("GODEBUG", "http2debug=x,gctrace=1,,stackstress=7,gcstress=9,odd", stressed),
        ("GODEBUG", "gctrace=1,gctrace=0", usual()),
    ] {
        assert_eq!(with(variable, value), Ok(expected), "{variable}={value}");
    }
}

#[test]
fn a_bad_value_is_an_error_that_names_the_variable_and_what_it_accepts() {
    assert_eq!(
        with("GOCOPYSTACK", "maybe").unwrap_err().to_string(),
        "GOCOPYSTACK=maybe is not valid: GOCOPYSTACK accepts 0 (segmented stacks) or 1 (contiguous stacks)"
    );
    for (variable, value) in [
        ("GOPRECISESTACK", "2"),
        ("GOMAXPROCS", "0"),
        ("GOMAXPROCS", "99999999"),
        ("GOGC", "50%"),
        ("GOMEMLIMIT", "512MB"),
        ("GOMEMLIMIT", "MiB"),
        ("GOMEMLIMIT", "99999999999TiB"),
        ("GODEBUG", "gcstress=often"),
        ("GODEBUG", "stackstress"),
    ] {
        assert!(
            with(variable, value)
                .unwrap_err()
                .to_string()
                .starts_with(&format!("{variable}={value} "))
        );
    }
}
