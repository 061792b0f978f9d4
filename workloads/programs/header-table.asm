;; Keeps a bounded table of short header values, each cut from its own I/O buffer.
;;
;; It stresses slices that share. The table is small and never grows, but every entry pins a buffer,
;; and the buffers die in a random order.

.param requests = 40_000 in 0..1_000_000_000, "how many buffers are read"
.param slots = 512 in 1..10_000_000, "entries in the table"
.param buffer = 2KB in 64..1G, "bytes in each buffer"
.scale requests
.include <checksum>

.const
    value-start: 16
    value-end: 40

    .reg left, count, length, socket, table, value
    loadc left, requests
    loadc count, slots
    loadc length, buffer
    buffer socket, length
    array table, count, nil
    jmp more?
receive:
    mod r0, left, 26
    add r0, r0, 97
    fill socket, 0, 64, r0
    mov r0, socket
    call 1, decode
    slice value, r0, value-start, value-end
    mov r0, count
    call 1, random
    set table, r0, value
    sub left, left, 1
more?:
    bgt left, 0, receive
    mov r0, table
    tailcall 1, print-kept
