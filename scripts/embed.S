/* Puts the bytes of FILE in the program as the NUL-ended string SYMBOL. */
    .section .rodata
    .global SYMBOL
SYMBOL:
    .incbin FILE
    .byte 0
    .section .note.GNU-stack, "", %progbits
