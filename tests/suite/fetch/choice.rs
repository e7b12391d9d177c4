//! Which file a name stands for.

use super::{fetcher, get, release, tagged};
use crate::support::server::Server;
use truewheel::fetch::{FetchSource, WheelChoice};
use truewheel::{ErrorKind, Provider, WheelName, WheelRequest};

#[test]
fn both_forms_of_the_simple_api_give_the_same_releases() {
    for has_only_html in [false, true] {
        let server = Server::of(&["1.0", "1.9", "1.10", "2.0rc1"].map(release));
        server.add("demo-1.11-py3-none-any.whl", release("1.11").bytes(), true);
        server.add("demo-0.9.tar.gz", b"never opened".to_vec(), false);
        server.state().has_only_html = has_only_html;
        let (fetcher, _cache) = fetcher(&server);

        let first = get(&fetcher, "Demo == 1.0.0").unwrap();
        assert_eq!(*first.source(), FetchSource::Index(server.origin.clone()));
        assert!(
            truewheel::Verifier::new()
                .verify(&first.target().open().unwrap())
                .unwrap()
                .passed()
        );
        assert_eq!(
            get(&fetcher, "demo@latest")
                .unwrap()
                .file_name()
                .version()
                .as_str(),
            "1.10"
        );
        assert_eq!(
            get(&fetcher, "demo==1.11").unwrap().yanked(),
            Some("it's broken")
        );
        assert_eq!(
            get(&fetcher, "demo==0.9").unwrap_err().kind(),
            ErrorKind::OnlySdist
        );
        for absent in ["demo==9", "domo==1.0"] {
            let error = get(&fetcher, absent).unwrap_err();
            assert!(
                error.kind() == ErrorKind::NotFound && error.to_string().starts_with(absent),
                "{error}"
            );
        }
    }
}

#[test]
fn a_platform_and_a_python_choose_as_pip_does() {
    let tags = [
        "cp311-cp311-manylinux_2_17_x86_64",
        "cp311-cp311-manylinux_2_34_x86_64",
        "cp312-cp312-win_amd64",
        "cp313-cp313t-win_amd64",
        "cp39-abi3-macosx_11_0_arm64",
        "cp39-abi3-musllinux_1_1_aarch64",
    ];
    let server = Server::of(&tags.map(|tag| tagged("1.0", tag)));
    let (fetcher, _cache) = fetcher(&server);
    let choose = |platform, python: &str| {
        let mut choice = WheelChoice::new().platform(platform).unwrap();
        if !python.is_empty() {
            choice = choice.python(python).unwrap();
        }
        let fetched =
            fetcher.fetch_one(&"demo==1.0".parse::<WheelRequest>().unwrap().choice(choice));
        fetched
            .map(|it| it.file_name().tags().to_string())
            .map_err(|error| error.kind())
    };
    assert_eq!(choose("manylinux_2_28_x86_64", "3.11").unwrap(), tags[0]);
    assert_eq!(choose("manylinux2014_x86_64", "").unwrap(), tags[0]);
    assert_eq!(choose("manylinux_2_36_x86_64", "3.11").unwrap(), tags[1]);
    assert_eq!(choose("win_amd64", "").unwrap(), tags[2]);
    assert_eq!(choose("macosx_14_0_arm64", "3.12").unwrap(), tags[4]);
    assert_eq!(choose("musllinux_1_2_aarch64", "3.13").unwrap(), tags[5]);
    assert_eq!(
        choose("macosx_10_15_x86_64", "3.12"),
        Err(ErrorKind::NoFittingWheel)
    );
    assert_eq!(choose("win_amd64", "3.11"), Err(ErrorKind::NoFittingWheel));
}

#[test]
fn the_wheels_of_a_pair_are_for_the_same_python() {
    let on_windows =
        |version, python: &str| tagged(version, &format!("{python}-{python}-win_amd64"));
    let wheels = [
        ("1", "cp310"),
        ("1", "cp311"),
        ("2", "cp311"),
        ("2", "cp313"),
    ];
    let server = Server::of(&wheels.map(|(version, python)| on_windows(version, python)));
    server.add("demo-2-py3-none-any.whl", release("2").bytes(), false);
    let (fetcher, _cache) = fetcher(&server);
    let pair = fetcher.fetch_pair(&"demo==1".parse().unwrap(), &"demo==2".parse().unwrap());
    let tags = pair.unwrap().map(|it| it.file_name().tags().to_string());
    assert_eq!([tags.old, tags.new], ["cp311-cp311-win_amd64"; 2]);
}

/// The one of `files`, each a version and tags, that a request for `demo==1` takes.
fn chosen(files: &[&str], adapt: impl Fn(WheelRequest) -> WheelRequest) -> Option<String> {
    let parse = |file: &&str| format!("demo-{file}.whl").parse::<WheelName>().unwrap();
    let names = Vec::from_iter(files.iter().map(parse));
    let name = adapt("demo==1".parse().unwrap()).choose(&names)?;
    Some(name.as_str().strip_prefix("demo-")?.replace(".whl", ""))
}

fn on(platform: &str, python: &str) -> impl Fn(WheelRequest) -> WheelRequest {
    let choice = WheelChoice::new().platform(platform).unwrap();
    let choice = choice.python(python).unwrap();
    move |request| request.choice(choice.clone())
}

#[test]
fn a_pure_wheel_that_few_or_no_pythons_take_does_not_hide_the_usual_one() {
    let like_old = |request: WheelRequest| request.like("py3-none-any".parse().unwrap());
    let usual = "1-py3-none-any";
    for decoy in [
        "1-py399-none-any",
        "1-py329-none-any",
        "1-py315-none-any",
        "1-py36-none-any",
        "1-py2-none-any",
        "1-pp3-none-any",
        "1-py3-abi3-any",
        "1-9-py399-none-any",
    ] {
        for files in [[decoy, usual], [usual, decoy]] {
            assert_eq!(chosen(&files, |it| it).unwrap(), usual);
            assert_eq!(chosen(&files, like_old).unwrap(), usual);
        }
    }
    let for_python_2 = "1-py2-none-any";
    assert_eq!(chosen(&[for_python_2], |it| it).unwrap(), for_python_2);
}

#[test]
fn the_tags_come_first_then_the_local_version_then_the_build() {
    let files = [
        "1-py3-none-macosx_11_0_arm64",
        "1+cpu-9-py3-none-manylinux_2_17_x86_64",
        "1+cpu-10-py3-none-manylinux_2_17_x86_64",
        "1+cpu-cp312-cp312-win_amd64",
        "1+cu12-py3-none-win_amd64",
        "1.1-py3-none-any",
    ];
    for (platform, position) in [
        ("macosx_14_0_arm64", 0),
        ("manylinux_2_28_x86_64", 2),
        ("win_amd64", 4),
    ] {
        assert_eq!(
            chosen(&files, on(platform, "3.12")).unwrap(),
            files[position]
        );
    }
    let like_mac = |it: WheelRequest| it.like("py3-none-macosx_10_9_arm64".parse().unwrap());
    assert_eq!(chosen(&files, like_mac).unwrap(), files[0]);
    let pure = ["1-py3-none-any", "1+x-py3-none-any"];
    assert_eq!(chosen(&pure, |it| it).unwrap(), pure[1]);
}

#[test]
fn a_free_threaded_python_can_be_chosen() {
    let files = [
        "1-cp39-abi3-win_amd64",
        "1-cp314-cp314-win_amd64",
        "1-cp314-cp314t-win_amd64",
    ];
    assert_eq!(chosen(&files, on("win_amd64", "3.14t")).unwrap(), files[2]);
    assert_eq!(chosen(&files, on("win_amd64", "3.14")).unwrap(), files[1]);
    assert_eq!(chosen(&files, on("win_amd64", "3.13t")), None);
    assert!(WheelChoice::new().python("3.12t").is_err());
}
