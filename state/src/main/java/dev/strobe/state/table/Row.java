package dev.strobe.state.table;

/** One entry of a table. */
@SuppressWarnings("ArrayRecordComponent") // A carrier that is never compared or hashed.
public record Row(int keyGroup, byte[] key, byte[] value) {}
