;;; Weak boxes, ephemerons and guardians.
;;;
;;; A symbol, and a string that is not ASCII, is a record to the machine but has no identity here: an equal
;;; one can be made again. So an ordinary record stands in for a weak object that would refer to one.

(define-inline (%spelled? x) (or (symbol? x) (%wide? x)))
(define-inline (%sort? x sort) (eq? (%native weak-sort x) sort))
(define-inline (%cleared? weak) (%native weak-cleared weak))
(define-inline (reference-barrier x) (begin (%native weak-sort x) #t))

(define-inline (%strong-box? x) (%test bis bisnt x 'strong-box))
(define (weak-box? x) (or (%strong-box? x) (%sort? x 2)))
(define-inline (%weak-box x) (if (%sort? x 2) x (%refuse "expected a weak box" x)))
(define-inline (make-weak-box target)
  (if (%spelled? target) (%record strong-box (target) target) (%native weak-box target)))
(define (weak-box-value box)
  (if (%strong-box? box) (%value getf box 'strong-box.target) (%native weak-key (%weak-box box) #f)))
(define (weak-box-cleared? box) (and (not (%strong-box? box)) (%cleared? (%weak-box box))))

(define-inline (%strong-ephemeron? x) (%test bis bisnt x 'strong-ephemeron))
(define (ephemeron? x) (or (%strong-ephemeron? x) (%sort? x 3)))
(define-inline (%ephemeron x) (if (%sort? x 3) x (%refuse "expected an ephemeron" x)))
(define-inline (make-ephemeron key datum)
  (if (%spelled? key) (%record strong-ephemeron (key datum) key datum) (%native ephemeron key datum)))
(define (ephemeron-key e)
  (if (%strong-ephemeron? e) (%value getf e 'strong-ephemeron.key) (%native weak-key (%ephemeron e) #f)))
(define (ephemeron-datum e)
  (if (%strong-ephemeron? e) (%value getf e 'strong-ephemeron.datum) (%native weak-datum e #f)))
(define (ephemeron-broken? e) (and (not (%strong-ephemeron? e)) (%cleared? (%ephemeron e))))

;; Whether a value can die.
(define (%mortal? x) (not (or (string? x) (symbol? x) (number? x) (char? x) (boolean? x) (null? x))))

;; An object that has a representative must not be saved itself. So the machine guards a token in its place, which
;; only the object's entry in a weak table holds.
(define (make-guardian)
  (let ((guardian (%native guardian)) (tokens #f))
    (define (represent! object representative)
      (unless tokens (set! tokens (make-weak-hash-table)))
      (unless (hash-table-contains? tokens object) (hash-table-set! tokens object (vector #f)))
      (%native guard guardian (hash-table-ref/default tokens object #f) representative))
    (%variadic
      (case (%argument-count)
        ((0) (%native guarded guardian #f))
        ((1) (let ((object (%argument 0))) (unless (%spelled? object) (%native guard guardian object)) #t))
        ((2) (let ((object (%argument 0)) (representative (%argument 1)))
               (when (%mortal? object) (represent! object representative))
               #t))
        (else (%wrong-count "guardian" (%argument-count)))))))
