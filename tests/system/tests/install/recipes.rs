//! The commands that Yocto and Buildroot would run. `bitbake.py` and `buildroot.mk` stand for them.

use std::fs;

use anyhow::Result;
use store::Device;

use crate::site::Site;
use crate::{boot, check_provider};

/// Fails unless the fixes have changed these files of OP-TEE.
const PATCHED: &str = "for file in tee_ree_fs.c tee_rpmb_fs.c; do
    if cmp -s optee/core/tee/$file out/optee/core/tee/$file; then false; fi
done";

/// Runs the tasks among `words` for a `file` of the layer, in the directory `work`.
fn bitbake(file: &str, work: &str, words: &str) -> String {
    format!(
        "PYTHONPATH=$SITE/python python3 teasel/tests/system/tests/install/bitbake.py \
         $SITE/teasel/packaging/meta-teasel recipes-security/{file} $SITE/{work} \
         'DISTRO_FEATURES=systemd teasel' {words}"
    )
}

/// Runs the steps that `goal` stands for, with these further `settings`.
fn buildroot(goal: &str, settings: &str) -> String {
    format!(
        "make -f teasel/tests/system/tests/install/buildroot.mk $SITE/{goal} \
         BR2_EXTERNAL_TEASEL_PATH=$SITE/teasel/packaging/buildroot TARGET_DIR=$SITE/out/buildroot {settings}"
    )
}

/// A file's bytes, without the signature if it is a TA.
fn unsigned(site: &Site, file: String) -> Result<Vec<u8>> {
    let mut bytes = fs::read(site.path(&file))?;
    if file.ends_with(".ta") {
        let size = |at: usize| usize::from(u16::from_le_bytes([bytes[at], bytes[at + 1]]));
        // OP-TEE's header ends with the sizes of the hash and the signature, which follow it.
        let (start, length) = (20 + size(16), size(18));
        bytes.drain(start..start + length);
    }
    Ok(bytes)
}

#[test]
fn yoctos_build_in_another_directory_gives_the_same_bytes_and_all_are_packaged() -> Result<()> {
    let site = Site::enter();
    // The source, the crates, the sysroot and the kit all lie elsewhere than for the first build.
    let work = "yocto/tmp/work/teasel";
    site.check(&format!(
        "rm -rf {work}/image {work}/sources; mkdir -p {work}/root/usr/include/optee
         rsync -a bookworm/ {work}/root; rsync -a kit/ {work}/root/usr/include/optee/export-user_ta"
    ))?;
    let recipe = format!("teasel/teasel_{}.bb", env!("CARGO_PKG_VERSION"));
    let settings = r#"DL_DIR=$SITE/downloads "CC=$CC" "LDFLAGS=$LDFLAGS" PYTHON=/usr/bin/python3 \
        RUST_HOST_SYS=armv7-unknown-linux-gnueabihf libdir=/usr/lib/arm-linux-gnueabihf \
        'STAGING_DIR_HOST=${WORKDIR}/root' 'STAGING_INCDIR=${WORKDIR}/root/usr/include' \
        STAGING_LIBDIR_NATIVE=/usr/lib/$(gcc -print-multiarch) PACKAGECONFIG_CONFARGS= \
        'RUSTFLAGS=--remap-path-prefix=${WORKDIR}=/usr/src/debug/teasel'"#;
    let tasks = |tasks: &str| site.check(&bitbake(&recipe, work, &format!("{settings} {tasks}")));
    tasks("unpack do_compile do_install")?;

    let files = site.listing(&format!("{work}/image"))?;
    let mut expected = site.listing("out/first")?;
    expected.retain(|file| !file.contains("completion") && !file.contains("/man/"));
    let names = |files: &[String]| {
        files
            .iter()
            .map(|it| it[4..].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&files), names(&expected));
    let mut different = Vec::new();
    for name in names(&files) {
        let first = unsigned(&site, format!("out/first{name}"))?;
        if first != unsigned(&site, format!("{work}/image{name}"))? {
            different.push(name);
        }
    }
    assert!(different.is_empty(), "{different:#?}");

    // OpenEmbedded packages these by itself.
    let usual = "/etc /usr/bin /usr/lib/udev /usr/share/doc";
    let listed = tasks(
        "show:FILES:teasel show:FILES:teasel-pkcs11 show:FILES:teasel-provider show:FILES:teasel-supplicant",
    )?;
    for name in names(&files) {
        let mut places = listed.split_whitespace().chain(usual.split(' '));
        assert!(
            places.any(|place| name.starts_with(place)),
            "no package takes {name}"
        );
    }
    Ok(())
}

#[test]
fn both_patch_op_tee_once_and_take_the_usual_supplicant_away() -> Result<()> {
    let site = Site::enter();
    let yocto = bitbake(
        "optee/optee-os_%.bbappend",
        "out/os",
        "S=$SITE/out/optee do_patch",
    );
    for patch in [yocto, buildroot("out/optee/.optee-os", "")] {
        site.check(&format!(
            "rm -rf out/optee out/once; cp -r optee out; {patch}; {PATCHED}
             cp -r out/optee out/once; {patch}; diff -r out/once out/optee"
        ))?;
    }
    let refusal = site
        .run("echo >out/optee/core/tee/tee_rpmb_fs.c; teasel/firmware/optee/apply.sh out/optee")?;
    assert!(!refusal.status.success());
    assert!(String::from_utf8(refusal.stderr)?.contains("check-anchor.patch"));

    site.check(&format!(
        "D=out/client/image; mkdir -p $D/usr/sbin $D/etc/init.d; touch $D/usr/sbin/tee-supplicant $D/etc/init.d/tee-supplicant
         {}; test ! -e $D/usr/sbin; cmp $D/etc/init.d/tee-supplicant teasel/packaging/tee-supplicant.init
         mkdir $D/usr/sbin; touch $D/usr/sbin/tee-supplicant
         {}; test ! -e $D/usr/sbin/tee-supplicant",
        bitbake("optee/optee-client_%.bbappend", "out/client", "do_install"),
        buildroot("out/.optee-client", "TARGET_DIR=$D"),
    ))?;
    Ok(())
}

#[test]
fn buildroots_root_boots_and_its_init_script_keeps_the_supplicant_running() -> Result<()> {
    let (site, device) = (Site::enter(), Device::new()?);
    // It builds where the first build did, and so finds the programs compiled.
    site.check(&buildroot(
        "teasel/.teasel",
        "STAGING_DIR=$SYSROOT OPTEE_OS_SDK=$KIT TEASEL_OPTEE_CLIENT_DIR=$CLIENT BR2_PACKAGE_LIBOPENSSL=y \
         BR2_PACKAGE_TEASEL_TA_ARITHMETIC=y BR2_PACKAGE_OPTEE_CLIENT_TEE_FS_PATH='\"/data/keys\"'",
    ))?;
    let files = site.listing("out/buildroot")?.join("\n");
    assert!(
        files.contains(" /lib/optee_armtz/") && !files.contains("systemd"),
        "{files}"
    );

    let mut board = boot(&site, &device, &["out/buildroot"])?;
    let running = "until pgrep -x -r R,S,D tee-supplicant; do sleep 0.1; done";
    board.check(&format!(
        "/etc/init.d/S30tee-supplicant start; {running}
         teasel key create gateway --type p256; test -s /data/keys/dirf.db
         old=$(pgrep -x -r R,S,D tee-supplicant); kill -KILL $old
         while [ -e /proc/$old ]; do sleep 0.1; done; {running}"
    ))?;
    check_provider(&mut board, "OPENSSL_MODULES=/usr/lib/ossl-modules")?;
    board.check(
        "/etc/init.d/S30tee-supplicant stop; if pgrep -x -r R,S,D tee-supplicant; then false; fi",
    )?;
    Ok(())
}
