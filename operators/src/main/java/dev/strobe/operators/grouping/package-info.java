/**
 * GroupByKey and Combine: Beam's reference, and the faster operators held to it. Internal: not part
 * of the public API.
 */
@NullMarked
package dev.strobe.operators.grouping;

import org.jspecify.annotations.NullMarked;
