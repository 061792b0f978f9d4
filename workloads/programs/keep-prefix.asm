;; Makes many long strings, and keeps the first few bytes of each.
;;
;; It stresses slices that share: each prefix pins its whole string. V8 copies a substring of up to
;; 12 characters and shares a longer one, so this program is flat there at 12 and grows at 13.

.param count = 400 in 0..100_000_000, "how many strings"
.param size = 50KB in 0..2G, "bytes in each string"
.param keep = 20B in 0..2G, "bytes kept of each"
.scale count
.include <checksum>

    .reg total, length, prefix, scratch, kept, index
    loadc total, count
    loadc length, size
    loadc prefix, keep
    ble prefix, length, fits
    mov prefix, length
fits:
    buffer scratch, length
    array kept, total, nil
    mov index, 0
    jmp more?
make:
    mod r0, index, 26
    add r0, r0, 97
    fill scratch, 0, length, r0
    mov r0, scratch
    call 1, decode
    slice r0, r0, 0, prefix
    set kept, index, r0
    add index, index, 1
more?:
    blt index, total, make

    mov r0, kept
    tailcall 1, print-kept
