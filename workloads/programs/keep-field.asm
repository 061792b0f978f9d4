;; Reads CSV records, and keeps one short field of each.
;;
;; It stresses slices that share. As in many CSV readers, a record is one string and its fields are
;; slices of it, so the kept field pins the whole record.

.param records = 10_000 in 0..100_000_000, "how many records"
.param width = 400B in 0..1G, "bytes in each record's longest field"
.scale records
.include <checksum>
.include <letters>

    .reg total, notes, comma, kept, index
    loadc total, records
    loadc r0, width
    call 1, letters
    mov notes, r0
    loadc comma, ","
    array kept, total, nil
    mov index, 0
    jmp more?
read:
    mov r0, index                       ;; 7,user49,abcdef...
    loadc r1, ",user"
    mul r2, index, 7
    mov r3, comma
    mov r4, notes
    call 5, text
    mov r1, comma
    call 2, split
    get r0, r0, 1
    set kept, index, r0
    add index, index, 1
more?:
    blt index, total, read
    mov r0, kept
    tailcall 1, print-kept
