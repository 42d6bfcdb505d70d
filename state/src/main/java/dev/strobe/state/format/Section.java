package dev.strobe.state.format;

import java.io.Serializable;

/** A run of bytes in a checkpoint file, with the CRC-32C that they must have. */
public record Section(FileId file, long offset, long length, int checksum)
    implements Serializable {}
