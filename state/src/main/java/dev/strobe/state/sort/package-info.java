/** Sorts more entries than fit in the heap. Internal: it may change in any release. */
@NullMarked
package dev.strobe.state.sort;

import org.jspecify.annotations.NullMarked;
