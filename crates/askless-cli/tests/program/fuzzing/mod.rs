//! The parsers that askless wrote itself, on mutated input. Nothing may panic, and whatever is accepted must make
//! a project that opens again as it was made. `ASKLESS_FUZZ` is the number of mutations in each test.

mod mutation;

use askless::{Command, Error, Fidelity, Learner, Objective, PerOutput, Region, Run, Settings, Table};
use mutation::fuzz;

use crate::client::{Client, LABEL, Serving};
use crate::harness::*;

fn table(csv: &str) -> Table {
    askless::data::read_bytes("rows.csv", csv.into(), &Default::default()).unwrap()
}

fn space() -> Settings {
    let mut settings = Settings::minimize("y");
    settings.inputs = ["a=0..1", "b=int:1..9", "s=u,v"].map(|input| input.parse().unwrap()).into();
    (settings.model, settings.strategy) = ("linear:degree=1".into(), "random".into());
    settings
}

/// Whether the settings that `change` makes are accepted. If so, the project is opened again and used.
fn accepted(
    pool: Option<&Table>,
    mut settings: Settings,
    change: impl FnOnce(&mut Settings) -> askless::Result<()>,
) -> bool {
    let scratch = Scratch::new();
    let Ok(made) = change(&mut settings).and_then(|()| Learner::init(scratch.path("p"), pool, settings))
    else {
        return false;
    };
    let mut opened = Learner::open(scratch.path("p")).unwrap();
    // A zero's sign is not kept, and changes nothing.
    let written = |learner: &Learner| format!("{:?}", learner.settings()).replace("-0.0", "0.0");
    assert_eq!(written(&opened), written(&made));
    work(&mut opened);
    true
}

/// Asks, answers and asks again. A call may be refused, but a question must take its answer and come back.
fn work(learner: &mut Learner) {
    let Ok(questions) = learner.ask(3) else { return };
    let (settings, mut sheet) = (learner.settings().clone(), learner.sheet(&questions).unwrap());
    let answer = |at: usize| Some(settings.classes.get(at % 2).cloned().unwrap_or((at % 2).to_string()));
    for name in settings.outputs() {
        sheet =
            sheet.with_column(name, askless::data::text_column((0..questions.len()).map(answer))).unwrap();
    }
    assert_eq!(learner.tell_table(&sheet).unwrap().answered, questions.len());
    let _ = learner.ask(1);
    learner.export().unwrap();
}

#[test]
fn formulas() {
    let constraints = [
        "1 <= a + b < 8",
        "-a^2**-1 * max(1, b, 2e-3) <= sqrt(`b`)",
        "s == 'u'",
        "(s != \"v\") * y / a > 0.5",
    ];
    fuzz(&constraints, |text| {
        accepted(None, space(), |settings| {
            settings.constraint = vec![text.into()];
            Ok(())
        })
    });
    fuzz(&["1 + a * b", "max(1, exp(a)) + (s == \"u\")", "time"], |text| {
        accepted(None, space(), |settings| {
            settings.cost = Some(text.into());
            Ok(())
        })
    });
    fuzz(&["100 * max(0, best - y)", "-abs(y - pi) / b"], |text| {
        accepted(None, space(), |settings| {
            (settings.value, settings.strategy) = (Some(text.into()), "auto".into());
            Ok(())
        })
    });
}

#[test]
fn inputs() {
    let examples =
        ["x=-1.5..2e3", "rate=log:1e-5..1", "n=int:1..9", "heat=20..80:5", "alloy=2024,7075,pure tin"];
    fuzz(&examples, |text| {
        accepted(None, space(), |settings| text.parse().map(|input| settings.inputs.push(input)))
    });
    fuzz(&["a=0.2..0.3", "a=normal:0.5,0.1", "b=2..5", "s=u,v"], |text| {
        let (name, part) = text.split_once('=').unwrap_or((text, ""));
        let mut settings = space();
        (settings.minimize, settings.regress, settings.strategy) =
            (Vec::new(), vec!["y".into()], "auto".into());
        settings.region = Region::Inputs(vec![(name.into(), part.into())]);
        accepted(None, settings, |_| Ok(()))
    });
}

#[test]
fn methods() {
    let (rows, classes) = (table(&pool(0..12, false)), Settings::classify("pet"));
    let with = |text: &str, settings: &mut Settings| -> askless::Result<()> {
        let (model, strategy) = text.split_once(' ').unwrap_or((text, "auto"));
        (settings.model, settings.strategy) = (model.into(), strategy.into());
        Ok(())
    };
    let of_classes = [
        "svm:kernel=rbf,c=1,gamma=0.02 simple",
        "logistic:c=1 margin@0.8+random@0.2",
        "rlsc:gamma=1,ridge=1 entropy/herding:gamma=1,sample=9",
        "bagging:of=forest,members=3,trees=2 kl-disagreement:take=max",
        "boosting:rounds=3,rate=0.1,depth=2 typiclust:neighbours=2",
        "graph:neighbours=3,nodes=9 margin/core-set",
    ];
    fuzz(&of_classes, |text| accepted(Some(&rows), classes.clone(), |settings| with(text, settings)));
    let of_numbers = [
        "gp:kernel=rbf,length=1,variance=1,noise=0.1 confidence-bound:deviations=2",
        "linear:degree=2,noise=1 improvement:margin=1@0.5+lcmd",
        "forest:trees=3 probability:margin=0.01",
    ];
    let numbers = Settings::minimize("z");
    fuzz(&of_numbers, |text| accepted(Some(&rows), numbers.clone(), |settings| with(text, settings)));
}

#[test]
fn goals() {
    let rows = table(&pool(0..12, false));
    fuzz(&["pet=cat", "pIC50 >= 7", "cost<-1e3", "income=>50K", "sign= =>"], |text| {
        accepted(Some(&rows), Settings::default(), |settings| {
            text.parse().map(|find| settings.find = Some(find))
        })
    });
    fuzz(&["cost<18", "z <= -2.5", "mass"], |text| {
        accepted(None, space(), |settings| Objective::least(text).map(|least| settings.minimize.push(least)))
    });
    fuzz(&["coarse=1,fine=10", "a=0.5, b=2*max(1, b/4), c=9"], |text| {
        accepted(None, space(), |settings| Fidelity::levels(text).map(|levels| settings.fidelity = levels))
    });
    fuzz(&["0.1", "y=2.5"], |text| {
        accepted(None, space(), |settings| PerOutput::noises(&[text]).map(|noise| settings.noise = noise))
    });
    fuzz(&["max-error=2%", "budget=100", "target-accuracy=0.9", "stable=0.01"], |text| {
        let (key, value) = text.split_once('=').unwrap_or(("budget", text));
        let keys = ["max-error", "target-accuracy", "stable"];
        let key = keys.into_iter().find(|known| *known == key).unwrap_or("budget");
        accepted(Some(&rows), Settings::classify("pet"), |settings| settings.stop.set(key, value))
    });
}

#[test]
fn settings_files() {
    let of_pools = [
        "classify='pet'\nclasses=['a','b']\nignore=['y']\nmodel='logistic'\nmax_error='5%'\nseed=3\n[columns]\nx='number'",
        "find='z>7'\nmodel='linear'\nrecall=0.9\nbudget=50\nnoise=0.1\ncost='1+x'",
        "regress=['z']\nthreshold={w=1.5}\ntarget_error={z='2%'}\nmodel='linear'\nmin_score=0.001",
    ];
    let of_spaces = [
        "minimize=['y<3']\noutput='w'\nconstraint=['w<=a']\nfidelity=['c=1','f=9']\nmodel='linear'\nstrategy='random'\n\
         [inputs]\na='0..1'\ns=['u',2]",
        "regress='y'\nregion={a='0..0.5'}\nmodel='linear'\n[inputs]\na='0..1'\nn='int:1..9'",
    ];
    let projects = [
        (&of_pools[..], Scratch::project(12, "")),
        (&of_spaces[..], Scratch::space("--input a=0..1 --regress y")),
    ];
    for (examples, scratch) in projects {
        let empty = std::fs::read(scratch.path("p/askless.db")).unwrap();
        fuzz(examples, |text| {
            scratch.write("p/askless.toml", text);
            std::fs::write(scratch.path("p/askless.db"), &empty).unwrap();
            match Learner::open(scratch.path("p")) {
                Ok(mut learner) => work(&mut learner),
                Err(Error::SettingsFile { line, .. }) => {
                    assert!(line <= 1 + text.matches('\n').count());
                    return false;
                }
                Err(other) => panic!("{other}"),
            }
            true
        });
    }
}

/// Whether a command's one run gives an answer. If not, it must have failed or been refused, and lost nothing.
#[cfg(unix)]
fn answered(mut settings: Settings, words: &[&str]) -> bool {
    settings.inputs = vec!["x=0..1".parse().unwrap()];
    let mut learner = Learner::new(None, settings).unwrap();
    let outcome = learner.run_command(&Run::with_budget(1), &Command::new(words), |_| ());
    assert!(matches!(outcome, Ok(_) | Err(Error::RunsFail { .. } | Error::NotStarted { .. })), "{outcome:?}");
    assert_eq!(
        (learner.export().unwrap().rows(), learner.counts().unwrap().answered),
        (1, outcome.iter().len())
    );
    outcome.is_ok()
}

#[cfg(unix)]
#[test]
fn a_commands_last_line_and_its_placeholders() {
    let numbers = ["working\n 1.5D+03 \n\n", r#"{"y": -2, "y_noise": 0.1, "more": [1, "2"], "z": "3"}"#];
    fuzz(&numbers, |text| answered(Settings::regress("y"), &["printf", "%s", text]));
    let mut classes = Settings::classify("pet");
    classes.classes = vec!["cat".into(), "1".into()];
    fuzz(&["Cat\r\n", r#"{"pet": 1.0}"#], |text| answered(classes.clone(), &["printf", "%s", text]));
    fuzz(&["{x}", r#"{"y": {x}, "id": "{row_id} {{y}} {}"}"#], |text| {
        answered(Settings::regress("y"), &["printf", "%s", text])
    });
}

#[test]
fn requests() {
    let scratch = Scratch::project(40, "--model logistic");
    let mut server = Serving(scratch.command(LABEL).spawn().unwrap());
    let client = Client::of(&mut server.0);
    let accepted = |line: &str, body: &str| {
        let (status, reply) = client.request(line, body.as_bytes()).unwrap();
        assert!(status < 500 && (status == 200 || reply.contains("\"error\"")), "{status} {reply}");
        status == 200
    };
    let answers =
        r#"{"labeller":"a","answers":[{"id":"1","answer":{"class":"cat"}},{"id":"2","answer":"skipped"}]}"#;
    let others = r#"{"labeller":"b","answers":[{"id":"3","answer":{"class":"dog"}},{"id":"1","answer":{"class":"eel"}}]}"#;
    fuzz(&[answers, others], |body| accepted("POST /api/answers", body) & accepted("POST /api/settle", body));
    for (path, example) in [
        ("questions", r#"{"labeller":"a","count":2,"wait":false}"#),
        ("notes", r#"{"labeller":"a","id":"4","text":"a\u00e9"}"#),
        ("classes", r#"{"name":"owl"}"#),
        ("rename", r#"{"old":"owl","new":"owl"}"#),
        ("undo", r#"{"labeller":"b"}"#),
    ] {
        fuzz(&[example], |body| accepted(&format!("POST /api/{path}"), body));
    }
    let queries = [
        "history?labeller=a&class=cat&noted=true&offset=0&limit=5",
        "search?words=1+2&offset=1&limit=9",
        "rest?class=cat&offset=2&limit=3",
        "doubts?offset=1&limit=2",
        "outliers?offset=1&limit=2",
        "export?format=csv&fill=true",
    ];
    fuzz(&queries, |query| {
        let escaped = |byte: u8| match byte {
            b'?' | b'&' | b'=' | b'+' | b'%' | b'-' | b'.' | b'0'..=b'9' | b'a'..=b'z' => {
                char::from(byte).into()
            }
            _ => format!("%{byte:02X}"),
        };
        accepted(&format!("GET /api/{}", query.bytes().map(escaped).collect::<String>()), "")
    });
    drop(server);
    scratch.ok("check p");
}
