;; A server's request loop over an LRU cache, with request marks for latency.
;;
;; A miss builds a value that lives until it is evicted; every request builds a response that dies
;; at once. It stresses pauses: one that falls in a request is that request's latency.

.param requests = 60_000 in 0..1_000_000_000, "how many requests"
.param capacity = 2000 in 1..100_000_000, "entries in the cache"
.param keys = 8000 in 1..1_000_000_000, "distinct keys; the lower ones are asked for more often"
.param items = 24 in 0..1_000_000, "list cells in each value"
.scale requests
.include <checksum>
.include <table>

;; The entries form a ring, from the most recently used to the least, through one that is empty.
.record entry(key, value, newer, older)
.record cell(number, next)

    .reg left, room, index, ring, hits, sum, key, found, older
    loadc left, requests
    loadc room, capacity
    call 0, table-new
    mov index, r0
    record ring, entry, nil, nil, nil, nil
    setf ring, entry.newer, ring
    setf ring, entry.older, ring
    mov hits, 0
    mov sum, 0
    jmp more?
serve:
    call 0, request-start
    loadc r0, keys
    call 1, random
    add r0, r0, 1
    call 1, random
    mov key, r0
    mov r0, index
    mov r1, key
    call 2, table-get
    mov found, r0
    bf found, miss
    add hits, hits, 1
    call 1, unlink
    jmp use
miss:
    mov r0, key
    call 1, new-value
    record found, entry, key, r0, nil, nil
    mov r0, index
    mov r2, found
    call 3, table-set
    sub room, room, 1
    bge room, 0, use
    mov room, 0
    getf r0, ring, entry.newer
    getf r1, r0, entry.key
    call 1, unlink
    mov r0, index
    call 2, table-remove
use:
    getf older, ring, entry.older
    setf found, entry.older, older
    setf found, entry.newer, ring
    setf older, entry.newer, found
    setf ring, entry.older, found
    getf r0, found, entry.value
    call 1, respond
    mov r1, r0
    mov r0, sum
    call 2, checksum
    mov sum, r0
    call 0, request-end
    sub left, left, 1
more?:
    bgt left, 0, serve
    loadc r0, "hits"
    mov r1, hits
    loadc r2, "checksum"
    mov r3, sum
    tailcall 4, print

.func unlink(self)
    .reg newer, older
    getf newer, self, entry.newer
    getf older, self, entry.older
    setf newer, entry.older, older
    setf older, entry.newer, newer
    ret nil

;; A list of the numbers from the key up.
.func new-value(key)
    .reg list, left, number
    mov list, nil
    loadc left, items
    jmp more?
add-cell:
    sub left, left, 1
    add number, key, left
    record list, cell, number, list
more?:
    bgt left, 0, add-cell
    ret list

;; Copies a value into a response, and sums that.
.func respond(list)
    .reg response, number, total
    mov response, nil
    mov total, 0
    bf list, done
copy-cell:
    getf number, list, cell.number
    record response, cell, number, response
    getf list, list, cell.next
    bt list, copy-cell
send:
    getf number, response, cell.number
    add total, total, number
    getf response, response, cell.next
    bt response, send
done:
    ret total
