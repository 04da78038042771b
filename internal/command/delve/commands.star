# The commands that commopt adds to Delve.

par = '"github.com/commopt/commopt/runtime/par"'
share_type = '"github.com/commopt/commopt/runtime/internal/engine.Share"'

def command_element(args):
    """Prints an element of an array, or a row of a Lists, that this rank holds.

	element ARRAY[INDEX, ...]

As in: element u[i, j-1]

In a block, it is the value at the start of the phase: the threads' updates take effect when that ends."""
    text = args.strip()
    depth = 0
    starts = []  # of the indices, last first
    for at in range(len(text) - 1, 0, -1):
        if text[at] in "])":
            depth += 1
        elif text[at] in "[(":
            depth -= 1
        if depth == 0 or depth == 1 and text[at] == ",":
            starts.append(at)
        if depth == 0:
            break
    if not text.endswith("]") or depth != 0 or len(starts) > 3 or "," in text[:starts[-1]]:
        print("usage: element ARRAY[INDEX, ...], with one to three indices; it prints the whole element")
        return

    index = [0, 0, 0]
    end = len(text) - 1
    for k, start in enumerate(starts):
        index[2 - k] = eval(None, text[start + 1:end]).Variable.Value
        end = start
    # A call sees only the innermost frame, and eval the selected one.
    share = eval(None, "(%s).store.Share" % text[:end]).Variable.Addr
    show = "%s.showElement((*%s)(%d), %d, %d, %d, %d)" % (par, share_type, share, len(starts), index[0], index[1], index[2])
    config = {"MaxStringLen": 4096}
    state = raw_command("call", 0, cur_scope().GoroutineID, config, show).State
    print(state.CurrentThread.ReturnValues[0].Value)
