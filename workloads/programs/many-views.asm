;; Keeps many slices, evenly spaced, of one large parent.
;;
;; It stresses accounting: a tool that charges each slice with its parent reports gigabytes here,
;; where one parent is held.

.param views = 500 in 0..100_000_000, "how many slices"
.param size = 12_500_000B in 0..2G, "bytes in the parent"
.param length = 1000B in 0..2G, "bytes in each slice, or up to the parent's end"
.scale size
.include <checksum>
.include <letters>

    .reg total, room, step, all, kept, index, start, end
    loadc total, views
    loadc room, size
    loadc step, length
    mov r0, room
    call 1, letters
    mov all, r0
    array kept, total, nil
    mov index, 0
    jmp more?
view:
    mul start, index, room
    div start, start, total
    add end, start, step
    ble end, room, fits
    mov end, room
fits:
    slice r0, all, start, end
    set kept, index, r0
    add index, index, 1
more?:
    blt index, total, view
    mov r0, kept
    tailcall 1, print-kept
