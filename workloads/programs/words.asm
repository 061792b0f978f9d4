;; Counts the words of a text in a hash table: the --input file, or else generated text.
;;
;; It stresses slicing, hashing and comparing text. Every word is a slice, and only a new word is
;; stored. Any byte up to 32 ends a word. It prints the number of words and of distinct words.

.param size = 4M in 0..1G, "bytes of text to generate, without --input"
.param vocabulary = 20_000 in 1..10_000_000, "words to draw the generated text from"
.scale size
.include <table>

    .reg text, length, counts, total, start, index, byte
    call 0, input
    bt r0, have-text
    call 0, generate
have-text:
    mov text, r0
    len length, text
    call 0, table-new
    mov counts, r0
    mov total, 0
    mov r0, text
    call 1, skip-mark
    mov start, r0
    mov index, start
    bge index, length, finish
scan:
    get byte, text, index
    ble byte, 32, boundary
    add index, index, 1
    blt index, length, scan
boundary:
    ble index, start, next
    slice r1, text, start, index
    mov r0, counts
    mov r2, 0
    call 3, table-entry
    getf r1, r0, table-entry.value
    add r1, r1, 1
    setf r0, table-entry.value, r1
    add total, total, 1
next:
    add start, index, 1
    add index, index, 1
    blt index, length, scan
finish:
    mov r0, counts
    call 1, table-count
    mov r1, r0
    mov r0, total
    call 2, print
    ret

;; Where the text starts, after any byte order mark.
.func skip-mark(text)
    .reg mark, length
    len length, text
    blt length, 3, none
    loadc mark, "\u{feff}"
    slice text, text, 0, 3
    bne text, mark, none
    ret 3
none:
    ret 0

;; Random words with spaces between. Early words of the vocabulary are the more frequent.
.func generate()
    .reg count, words, index, bytes, room, word, length
    loadc count, vocabulary
    array words, count, nil
    mov index, 0
coin:
    call 0, new-word
    set words, index, r0
    add index, index, 1
    blt index, count, coin

    loadc room, size
    buffer bytes, room
    fill bytes, 0, room, 32
    mov index, 0
append:
    mov r0, count
    call 1, random
    add r0, r0, 1
    call 1, random
    get word, words, r0
    len length, word
    bge length, room, done
    copy bytes, index, word, 0, length
    add length, length, 1
    add index, index, length
    sub room, room, length
    jmp append
done:
    mov r0, bytes
    tailcall 1, decode

;; From 2 to 10 random letters.
.func new-word()
    .reg length, letters, index
    mov r0, 9
    call 1, random
    add length, r0, 2
    buffer letters, length
    mov index, 0
letter:
    mov r0, 26
    call 1, random
    add r0, r0, 97
    set letters, index, r0
    add index, index, 1
    blt index, length, letter
    mov r0, letters
    tailcall 1, decode
