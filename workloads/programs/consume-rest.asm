;; A tokenizer that rebinds `rest` to all but the first token.
;;
;; It stresses slices that copy. While slices share it takes linear time; once they copy, each token
;; copies the rest of the text, and the time is quadratic.

.param tokens = 8000 in 0..100_000_000, "how many tokens"
.scale tokens
.include <checksum>

    .reg total, words, index, space, rest, length, cut, sum, bytes
    loadc total, tokens
    add r0, total, 1
    loadc r1, ""
    array words, r0, r1                 ;; the last stays empty, so a space ends every token
    mov index, 0
    jmp unwritten?
write-token:
    mov r0, index
    call 1, text
    set words, index, r0
    add index, index, 1
unwritten?:
    blt index, total, write-token
    loadc space, " "
    mov r0, words
    mov r1, space
    call 2, join
    mov rest, r0

    mov sum, 0
    mov bytes, 0
    jmp more?
token:
    mov r0, rest
    mov r1, space
    call 2, find
    mov cut, r0
    add bytes, bytes, cut
    mov r0, sum
    slice r1, rest, 0, cut
    call 2, checksum-text
    mov sum, r0
    add cut, cut, 1
    slice rest, rest, cut, length
more?:
    len length, rest
    bgt length, 0, token

    loadc r0, "read"
    mov r1, bytes
    loadc r2, "bytes, checksum"
    mov r3, sum
    tailcall 4, print
