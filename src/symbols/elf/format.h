// The numbers of the ELF format that profq uses. Not every system has <elf.h>, and libdw brings it
// along where there is one, so each has the standard's name after ELF_.
#pragma once

#define ELF_MAGIC "\177ELF"

enum { ELF_CLASS32 = 1, ELF_CLASS64 = 2 };
enum { ELF_DATA2LSB = 1, ELF_DATA2MSB = 2 };
enum { ELF_EV_CURRENT = 1, ELF_EI_NIDENT = 16 };
enum { ELF_ET_REL = 1, ELF_ET_DYN = 3 };
enum { ELF_EM_ARM = 40, ELF_EM_X86_64 = 62, ELF_EM_AARCH64 = 183 };

enum { ELF_PT_LOAD = 1, ELF_PT_NOTE = 4 };
enum { ELF_PF_X = 1 };
enum { ELF_PN_XNUM = 0xFFFF };

enum {
    ELF_SHT_PROGBITS = 1,
    ELF_SHT_SYMTAB = 2,
    ELF_SHT_STRTAB = 3,
    ELF_SHT_NOTE = 7,
    ELF_SHT_NOBITS = 8,
    ELF_SHT_DYNSYM = 11,
};
enum { ELF_SHF_ALLOC = 1 << 1, ELF_SHF_EXECINSTR = 1 << 2, ELF_SHF_COMPRESSED = 1 << 11 };
enum { ELF_SHN_UNDEF = 0, ELF_SHN_XINDEX = 0xFFFF };
enum { ELF_COMPRESS_ZLIB = 1, ELF_COMPRESS_ZSTD = 2 };

enum { ELF_STB_LOCAL = 0, ELF_STB_WEAK = 2 };
enum { ELF_STT_NOTYPE = 0, ELF_STT_FUNC = 2, ELF_STT_GNU_IFUNC = 10 };
enum { ELF_R_X86_64_IRELATIVE = 37 };
enum { ELF_NT_GNU_BUILD_ID = 3 };

// Sizes of the headers and entries of each class.
enum {
    ELF64_FILE_HEADER_BYTES = 64,
    ELF32_SECTION_HEADER_BYTES = 40,
    ELF64_SECTION_HEADER_BYTES = 64,
    ELF32_SEGMENT_HEADER_BYTES = 32,
    ELF64_SEGMENT_HEADER_BYTES = 56,
    ELF32_SYMBOL_BYTES = 16,
    ELF64_SYMBOL_BYTES = 24,
    ELF64_RELOCATION_BYTES = 24,
    ELF64_PACKING_HEADER_BYTES = 24,
};
