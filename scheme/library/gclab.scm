;;; The library (gclab).

(define (request-start) (%native request-start) #t)
(define (request-end) (%native request-end) #t)
(define %forced-collections 0)
(define (collect-garbage) (set! %forced-collections (+ %forced-collections 1)) (%effect gc))
(define (random bound) (%native random bound))
;; The usual driver of the R7RS benchmarks asks each implementation for this.
(define (this-scheme-implementation-name) "gclab")
(define (input-text)
  (let ((text (%native input)))
    (and (not (null? text)) (%string (if (eq? (%mark-length text) 0) text (%slice text 3 (%length text)))))))
