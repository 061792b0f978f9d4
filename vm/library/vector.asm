;; A growable array. It doubles when it is full.
;;
;;   vector-new()                  an empty vector
;;   vector-push(vector, item)     adds an item at the end
;;   vector-pop(vector)            removes the last item and returns it
;;   vector-length(vector)         the number of items
;;   vector-items(vector)          a view of the items, good until the next push

.record vector(items, length)

.func vector-new()
    array r0, 4, nil
    record r0, vector, r0, 0
    ret

.func vector-push(self, item)
    .reg items, length, room, larger
    getf items, self, vector.items
    getf length, self, vector.length
    len room, items
    blt length, room, store
    add room, room, room
    array larger, room, nil
    copy larger, 0, items, 0, length
    setf self, vector.items, larger
    mov items, larger
store:
    set items, length, item
    add length, length, 1
    setf self, vector.length, length
    ret nil

.func vector-pop(self)
    .reg items, length, item
    getf items, self, vector.items
    getf length, self, vector.length
    sub length, length, 1
    get item, items, length
    set items, length, nil              ;; or the vector would keep the item alive
    setf self, vector.length, length
    ret item

.func vector-length(self)
    getf r0, self, vector.length
    ret

.func vector-items(self)
    .reg items, length
    getf items, self, vector.items
    getf length, self, vector.length
    slice r0, items, 0, length
    ret
