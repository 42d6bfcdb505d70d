package dev.strobe.flink.format;

import org.jspecify.annotations.Nullable;

/**
 * A value, a whole list, or one entry of a map.
 *
 * @param key as Beam's runner encoded it with the key coder
 * @param namespace the text of Beam's namespace, or empty for state that has none
 * @param mapKey as its serializer wrote it, or empty if the state is no map
 * @param value as its serializer wrote it. A list has a comma between its elements. Null for a null
 *     value in a map.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeyedEntry(
    StateInfo state, byte[] key, String namespace, byte[] mapKey, byte @Nullable [] value) {}
