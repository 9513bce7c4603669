/** The ids of the whole graph, and of the box around constants that nothing reads. */
export const ROOT = "root";
export const UNUSED = "unused";
