/* QEMU's mps2-an386. Its 16 MiB at 0x21000000 hold the inputs. */
MEMORY {
  FLASH : ORIGIN = 0, LENGTH = 4M
  RAM : ORIGIN = 0x20000000, LENGTH = 4M
}
