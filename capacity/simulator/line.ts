export interface InLine<T> {
  ahead: T | null;
  behind: T | null;
}

/** A queue that any member can leave at once. It is linked through its members, so each is in one line at a time. */
export class Line<T extends InLine<T>> {
  first: T | null = null;
  last: T | null = null;
  length = 0;

  join(member: T): void {
    member.ahead = this.last;
    if (this.last) this.last.behind = member;
    else this.first = member;
    this.last = member;
    this.length++;
  }

  leave(member: T): T {
    const { ahead, behind } = member;
    if (ahead) ahead.behind = behind;
    else this.first = behind;
    if (behind) behind.ahead = ahead;
    else this.last = ahead;
    member.ahead = member.behind = null;
    this.length--;
    return member;
  }

  takeFirst(): T | null {
    return this.first && this.leave(this.first);
  }
}
