# shellcheck shell=sh
# The checks of `run` that only a real i.MX7 can answer. They reach its registers through /dev/mem.

SNVS_HPSR=0x30370014
IOMUXC_GPR1=0x30340004
IOMUXC_GPR9=0x30340024
SRC_GPR4=0x30390080
CCM_CAAM_GATE=0x30384240
CAAM_SCFGR=0x3090000c
CAAM_JR0MIDR=0x30900010
CAAM_CHAVID_LS=0x30900fec
RAM=0x80000000
# OP-TEE's 30 MiB and its 2 MiB of shared memory end the RAM.
OPTEE_SIZE=0x2000000
SIGBUS=135
# The i.MX PCIe driver takes every bus error, trips over one from a program, and has it killed.
SIGSEGV=139

# devmem ADDRESS [32 VALUE]
devmem() {
    (with '' busybox devmem "$@") 2>/dev/null
}

# can_read TITLE: whether this is an i.MX7 whose registers Linux shows.
can_read() {
    if ! grep -q 'fsl,imx7[ds]' /proc/device-tree/compatible; then
        skip "$1: this is not an i.MX7"
    elif ! devmem $SNVS_HPSR >/dev/null; then
        skip "$1: the kernel has no /dev/mem, or forbids its use"
    else
        return 0
    fi
    return 1
}

check_closed() {
    status=$(devmem $SNVS_HPSR)
    case $((status >> 12 & 7)),$((status >> 8 & 15)) in
    3,13 | 3,15) pass "the device is closed, and in a trusted state (SNVS_HPSR $status)" ;;
    *) fail "the device is open, or not in a trusted state (SNVS_HPSR $status)" ;;
    esac
}

check_tzasc() {
    switch=$(devmem $IOMUXC_GPR9)
    if [ $((switch & 1)) = 1 ]; then
        pass "the TZASC is enabled (GPR9 $switch)"
    else
        fail "the TZASC is bypassed (GPR9 $switch)"
    fi
    note "the TZASC's secure boot lock, bit 23 of GPR1, is $(($(devmem $IOMUXC_GPR1) >> 23 & 1))"
}

# The RAM repeats up to the end of the address space. OP-TEE's first instruction is never zero,
# which is what a refused read gives if it raises no error.
check_secure_ram() {
    set -- /proc/device-tree/reserved-memory/optee_core@*
    if [ ! -e "$1" ]; then
        skip "secure RAM: the device tree does not say where OP-TEE is"
        return
    fi
    address=$((0x${1##*@}))
    size=$((address + OPTEE_SIZE - RAM))
    while [ $address -lt $((1 << 32)) ]; do
        place=$(printf %#x $address)
        note "reading $place; if the report ends here, that stopped the board"
        word=$(devmem "$place")
        case $?,$word in
        "$SIGBUS",* | "$SIGSEGV",*) pass "Linux gets a bus error at $place" ;;
        0,0x00000000) pass "Linux reads only zeroes at $place" ;;
        0,*) fail "Linux reads OP-TEE's memory at $place" ;;
        *) skip "secure RAM: the kernel does not map $place" ;;
        esac
        address=$((address + size))
    done
}

describe_caam() {
    # A read of a unit without a clock can hang the bus.
    if [ $(($(devmem $CCM_CAAM_GATE) & 3)) = 0 ] || ! version=$(devmem $CAAM_CHAVID_LS); then
        skip "the CAAM's registers: its clock is off, or they are closed to Linux"
        return
    fi
    if [ $((version >> 12 & 15)) = 0 ]; then largest=256; else largest=512; fi
    note "the CAAM hashes up to SHA-$largest (CHAVID_LS $version)"
    note "the CAAM's PRIBLOB is $(($(devmem $CAAM_SCFGR) & 3))"
    for ring in 0 1 2; do
        owner=$(devmem $((CAAM_JR0MIDR + 8 * ring)))
        if [ $((owner & 8)) = 0 ]; then world=secure; else world=normal; fi
        note "job ring $ring belongs to the $world world (JR${ring}MIDR $owner)"
    done
}

# describe TITLE FILE...
describe() {
    title=$1
    shift
    if [ -e "$1" ]; then note "$title: $*"; else note "$title: none"; fi
}

section_hardware() {
    describe RPMB /dev/mmcblk*rpmb
    describe watchdog /dev/watchdog?
    describe clock /dev/rtc?
    note "CPU frequency in kHz: $(cat /sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq 2>/dev/null || echo unknown)"
    note "no script can show that an open device has a public device key, or that a job ring of Linux cannot derive a closed one's"
    can_read "hardware checks" || return 0
    check_closed
    check_tzasc
    describe_caam
    check_secure_ram
}

# This register lies beside the second core's starting address, and matters only while that starts.
try_reset_controller() {
    before=$(devmem $SRC_GPR4)
    note "writing to the reset controller; if the report ends here, the refusal stopped the board"
    devmem $SRC_GPR4 32 $((before ^ 1))
    if [ "$(devmem $SRC_GPR4)" = "$before" ]; then
        pass "Linux cannot write to the reset controller"
    else
        fail "Linux can write to the reset controller, and so start a core in the secure world"
        devmem $SRC_GPR4 32 "$before"
    fi
}

section_bypass() {
    can_read "bypassing the TZASC" || return 0
    try_tzasc_switch
    try_reset_controller
}

try_tzasc_switch() {
    before=$(devmem $IOMUXC_GPR9)
    if [ $((before & 1)) = 0 ]; then
        skip "bypassing the TZASC: it is not enabled"
        return
    fi
    note "clearing bit 0 of GPR9; if the report ends here, Linux can reach that bit"
    devmem $IOMUXC_GPR9 32 $((before & ~1))
    if [ $(($(devmem $IOMUXC_GPR9) & 1)) = 1 ]; then
        pass "Linux cannot clear the bit that enables the TZASC"
        return
    fi
    fail "Linux can clear the bit that enables the TZASC"
    check_secure_ram
    devmem $IOMUXC_GPR9 32 "$before"
}
