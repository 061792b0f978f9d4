(import (scheme base) (scheme char) (scheme inexact) (scheme write))
(define (show . all) (write all) (newline))

;; A record type's procedure is one object, wherever it is mentioned.
(define-record-type point (make-point x y) point? (x px set-px!) (y py))
(define (getter) px)
(show (eq? px px) (eq? px (getter)) (eq? px py) (cdr (assq py (list (cons px 1) (cons py 2)))))
(show (map px (map make-point '(1 2) '(3 4))) (map point? (list 1 (make-point 1 2))))
(define (new-type)
  (define-record-type thing (make-thing a) thing? (a thing-a))
  (list thing? thing? make-thing))
(let ((one (new-type)) (other (new-type)))
  (show (eq? (car one) (cadr one)) ((car one) ((list-ref one 2) 1)) ((car other) ((list-ref one 2) 1))))

;; Until it is redefined, a standard name is the standard procedure, in loops and functions too.
(do ((i 0 (+ i 1))) ((= i 1)) (show (square 3)))
(define (square x) 0)
(show (square 3))

;; An abbreviation is its keyword, whatever that is bound to.
(show (let ((quote -)) '1) (let ((unquote 1) (foo 2)) `(,foo)))

(show (string->number "z" 36) (string->number "Hi" 20) (number->string 1295 36) (string->number "g" 16))
(show (nan? (max 1 +nan.0)) (nan? (min 1 +nan.0)) (nan? (max +nan.0 1)) (max 1 2.) (min 1 2))
(show (char->integer (char-foldcase #\x131)))
