package dev.strobe.execution.operator;

import java.io.Serializable;

/**
 * A call to user code that failed. The engine carries and stores it, and never looks inside.
 *
 * @param description names the call, as in "an element at ...". It holds no key and no contents.
 * @param timestamp of its element or its timer's output
 * @param isExact whether the contents were taken before the call, and so can make it again
 * @param contents users' data, in the operators' encoding. They must not reach a log.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record CallRecord(
    String step, String description, long timestamp, boolean isExact, byte[] contents)
    implements Serializable {}
