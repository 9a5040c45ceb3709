//! Runs the commands that the manual shows.

use std::fs;
use std::path::Path;

use crate::Folder;

/// In a `console` block, a line that begins with `$ fcm` is run. What follows it must begin its
/// output, or be absent.
#[test]
fn the_manuals_commands_print_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut commands = 0;
    for page in pages.chain(["README.md", "crates/fcm-cli/README.md"].map(|name| root.join(name))) {
        let (folder, text) =
            (Folder::with(&[]), fs::read_to_string(&page).unwrap().replace('\r', ""));
        for block in text.split("```console\n").skip(1) {
            for step in block.split("```").next().unwrap().split("$ fcm ").skip(1) {
                let (arguments, shown) = step.split_once('\n').unwrap();
                let printed = folder.ok(arguments).stdout;
                assert!(
                    printed.starts_with(shown),
                    "{}: fcm {arguments}\n{printed}",
                    page.display()
                );
                commands += 1;
            }
        }
    }
    assert!(commands >= 10, "only {commands} commands were found");
}
