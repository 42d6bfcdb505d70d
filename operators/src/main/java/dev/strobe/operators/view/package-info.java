/**
 * Side inputs: how views are published, waited for and read. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.operators.view;

import org.jspecify.annotations.NullMarked;
