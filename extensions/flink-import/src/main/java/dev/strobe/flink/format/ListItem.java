package dev.strobe.flink.format;

/** One item of an operator state, as its serializer wrote it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ListItem(int subtask, byte[] bytes) {}
