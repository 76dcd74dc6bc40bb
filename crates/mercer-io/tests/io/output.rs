use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use mercer_io::{Output, Result};

fn write(path: impl AsRef<Path>, text: &str) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(text.as_bytes()).unwrap();
    output.commit()
}

#[test]
fn a_file_changes_only_on_commit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    write(&path, "old").unwrap();

    let mut output = Output::create(&path).unwrap();
    output.write_all(&[b'x'; 1 << 20]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    drop(output);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    write(&path, "new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[test]
fn a_wrong_path_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let kind = |name: &str| Output::create(folder.path().join(name)).unwrap_err().io_kind();
    assert_eq!(kind("absent/out"), Some(ErrorKind::NotFound));
    assert_eq!(kind("absent/"), Some(ErrorKind::NotFound));
    assert!(kind(".").is_some());

    let locked = folder.path().join("locked");
    write(&locked, "keep").unwrap();
    let mut permissions = fs::metadata(&locked).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked, permissions).unwrap();
    assert_eq!(kind("locked"), Some(ErrorKind::PermissionDenied));
}

#[cfg(unix)]
mod unix {
    use std::io::{self, Read};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_stays_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("target", &link).unwrap();
        for text in ["dangling", "replaced"] {
            write(&link, text).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(folder.path().join("target")).unwrap(), text);
        }
        symlink("loop", folder.path().join("loop")).unwrap();
        assert!(Output::create(folder.path().join("loop")).is_err());
    }

    #[test]
    fn standard_output_has_several_names() {
        for path in ["-", "/dev/stdout", "/dev/fd/1"] {
            assert!(Output::create(path).unwrap().is_stdout());
        }
        assert!(!Output::create("/dev/null").unwrap().is_stdout());
    }

    #[test]
    fn a_pipe_is_written_directly() {
        let (mut reader, writer) = io::pipe().unwrap();
        let path = format!("/dev/fd/{}", writer.as_raw_fd());
        write(&path, "text").unwrap();
        let mut text = [0; 4];
        reader.read_exact(&mut text).unwrap();
        assert_eq!(&text, b"text");

        let mut output = Output::create(&path).unwrap();
        drop(reader);
        let error = output.write_all(&[0; 1 << 20]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BrokenPipe);
        assert!(error.to_string().starts_with(&path));
    }

    #[test]
    fn a_file_held_open_is_added_to() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"first ").unwrap();
        write(format!("/dev/fd/{}", file.as_raw_fd()), "second").unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"first second");
    }
}
