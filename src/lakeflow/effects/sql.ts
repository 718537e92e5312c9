import { asUnreadable } from '../limits.ts';
import { nameParts, type Namespace } from '../names.ts';
import { QueryParser, type SqlContext } from '../sql/queries.ts';
import { spelling, type Token, tokenize } from '../sql/tokens.ts';
import { type Operation, pathTarget, tableTarget, type Target, volumeTarget } from './model.ts';

/** Delta's own retention, below which it must be told not to refuse a VACUUM. */
const SAFE_HOURS = 168;
/** These name a statement without running it. */
const NOT_RUN = /^(?:explain|grant|revoke|deny|show|create (?:or \w+ )?(?:flow|procedure|function))\b/;
const DEFINES_FLOW = /^create (?:or \w+ )?(?:\w+ )?(?:streaming|materialized|live)\b/;

export function vacuumOf(target: Target, hours: string): Operation[] {
  return Number(hours) >= SAFE_HOURS ? [] : [{ action: 'vacuum', ...target, part: hours }];
}

/** Finds what a statement does to stored data. It looks at every word, so a script or a `WITH` hides nothing. */
class OperationFinder extends QueryParser {
  all(): Operation[] {
    const found: Operation[] = [];
    while (!this.done) {
      const { index } = this;
      try {
        found.push(...this.operations());
      } catch (error) {
        asUnreadable(error);
      }
      this.index = Math.max(this.index, index + 1);
    }
    return found;
  }

  private get namespace(): Namespace {
    return this.context.declared.namespace;
  }

  private operations(): Operation[] {
    if (this.take('drop')) return this.drop();
    if (this.take('insert')) return this.insert();
    if (this.take('merge')) return this.merge();
    if (this.take('alter', 'table')) return this.alter(this.target());
    if (this.take('truncate', 'table')) return [this.limited('truncate', this.target())];
    if (this.take('delete', 'from')) return [this.limited('delete', this.target())];
    if (this.take('copy', 'into')) return [{ action: 'append', ...this.target() }];
    if (this.take('replace', 'table')) return [{ action: 'replace', ...this.target() }];
    if (this.take('create', 'table') || this.take('create', 'external', 'table'))
      return [{ action: 'create', ...this.target() }];
    if (this.take('execute', 'immediate'))
      return sqlOperations(tokenize(this.tableName(), this.peek().line), this.context);
    const word = this.takeAny('update', 'restore', 'vacuum', 'refresh');
    return word === undefined ? [] : this.commonWord(word);
  }

  /** These words also name columns, so only what follows the table makes them a statement. */
  private commonWord(word: string): Operation[] {
    const start = this.index;
    if (word === 'refresh') this.take('streaming');
    this.take('table');
    const table = this.target();
    if (word === 'refresh' && this.take('full')) return [{ action: 'refresh', ...table }];
    if (word === 'restore' && this.takeAny('to', 'version', 'timestamp'))
      return [{ action: 'restore', ...table }];
    if (word === 'update' && [0, 1, 2].some((ahead) => this.peek(ahead).key === 'set'))
      return [{ action: 'update', ...table }];
    if (word === 'vacuum') this.takeAny('full', 'lite');
    if (word === 'vacuum' && this.take('retain')) {
      const hours = this.next().text;
      return this.take('hours', 'dry') ? [] : vacuumOf(table, hours);
    }
    this.index = start;
    return [];
  }

  private name(): string {
    if (!this.take('if', 'exists')) this.take('if', 'not', 'exists');
    return this.tableName();
  }

  private target(): Target {
    return tableTarget(this.name(), this.namespace);
  }

  /** The rest of the statement, with the values of its parameters. */
  private rest(stop = (): boolean => false): string {
    const tokens = this.skipUntil(() => this.sees(';') || stop());
    return spelling(tokens).replace(/: (\w+)/g, (_, name: string) => this.parameter(name));
  }

  private limited(action: Operation['action'], target: Target): Operation {
    const part = /\b(?:where|partition) (.*)/s.exec(this.rest())?.[1];
    return { action, ...target, part: part === 'true' || part === '1 = 1' ? undefined : part };
  }

  private drop(): Operation[] {
    const action = 'drop';
    if (this.take('table') || this.take('materialized', 'view') || this.take('streaming', 'table'))
      return [{ action, ...this.target() }];
    if (this.take('volume')) return [{ action, ...volumeTarget(this.name(), this.namespace) }];
    const kind = this.takeAny('schema', 'database', 'catalog');
    if (!kind) return [];
    const parts = nameParts(this.name());
    // Without CASCADE, only an empty one is dropped.
    if (!this.take('cascade')) return [];
    const { catalog } = this.namespace;
    if (kind !== 'catalog' && parts.length === 1 && catalog) parts.unshift(...nameParts(catalog));
    return [{ action, on: kind === 'catalog' ? kind : 'schema', name: parts.join('.') }];
  }

  private insert(): Operation[] {
    const mode = this.takeAny('into', 'overwrite');
    if (!mode) return [];
    if (this.take('directory')) return [{ action: 'overwrite', ...pathTarget(this.tableName()) }];
    this.take('table');
    const table = this.target();
    const partition = this.take('partition') ? spelling(this.skipGroup()) : undefined;
    if (mode === 'overwrite') return [{ action: 'overwrite', ...table, part: partition }];
    this.take('by', 'name');
    if (!this.take('replace')) return [{ action: 'append', ...table }];
    const part = this.rest(() => ['select', 'values', 'with', 'table'].includes(this.peek().key));
    return [{ action: 'overwrite', ...table, part }];
  }

  private merge(): Operation[] {
    this.take('with', 'schema', 'evolution');
    if (!this.take('into')) return [];
    const table = this.target();
    const clauses = this.rest();
    const part = /\bnot matched by source (?:(?!when not ).)*?then delete\b/s.exec(clauses)?.[0];
    const merge: Operation = { action: 'merge', ...table };
    if (/\bthen (?:update|delete)\b/.test(clauses)) merge.changesRows = true;
    return part === undefined ? [merge] : [merge, { action: 'delete', ...table, part }];
  }

  /** Of a list of column definitions, in brackets or not. */
  private columnNames(): string[] {
    this.take('(');
    const names: string[] = [];
    do {
      names.push(this.name().toLowerCase());
      this.skipUntil(() => [',', ')', ';'].some((end) => this.sees(end)));
    } while (this.take(','));
    return names;
  }

  /** `ALTER COLUMN` also sets comments, defaults and positions, which no stream minds. */
  private retypings(table: Target): Operation[] {
    this.take('column');
    return this.list((): Operation[] => {
      const column = this.name().toLowerCase();
      const isRetyped = this.take('type');
      const type = this.rest(() => this.sees(','));
      return isRetyped ? [{ action: 'retype-column', ...table, part: `${column} to ${type}` }] : [];
    }).flat();
  }

  private alter(table: Target): Operation[] {
    if (this.take('rename', 'to')) return [{ action: 'rename', ...table }];
    if (this.take('rename')) {
      this.take('column');
      return [{ action: 'rename-column', ...table, part: this.rest() }];
    }
    if (this.takeAny('alter', 'change')) return this.retypings(table);
    // It drops each column that it does not list.
    if (this.take('replace', 'columns'))
      return [{ action: 'drop-column', ...table, part: this.rest(), unsure: true }];
    if (this.take('add', 'column') || this.take('add', 'columns'))
      return [{ action: 'add-column', ...table, columns: this.columnNames() }];
    if (!this.take('drop')) return [];
    if (this.takeAny('column', 'columns')) return [{ action: 'drop-column', ...table, part: this.rest() }];
    this.take('if', 'exists');
    return this.sees('partition') ? [this.limited('delete', table)] : [];
  }
}

/** What one statement, or a script of them, does to stored data. */
export function sqlOperations(tokens: Token[], context: SqlContext): Operation[] {
  const start = spelling(tokens.slice(0, 6));
  return NOT_RUN.test(start) || DEFINES_FLOW.test(start) ? [] : new OperationFinder(tokens, context).all();
}
