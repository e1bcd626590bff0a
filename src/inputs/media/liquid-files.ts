import type { Context, Emitter, Liquid } from 'liquidjs'
import { Tag, toValue, Value } from '../templates/liquidjs.js'
import { surroundingsOf } from '../templates/steady-filters.js'

/** `{% media path %}`, or a list of paths. */
class MediaTag extends Tag {
  private readonly path: InstanceType<typeof Value> = new Value(this.tokenizer.readFilteredValue(), this.liquid);

  *render(ctx: Context, emitter: Emitter): Generator<unknown, void> {
    const paths: unknown = toValue(yield this.path.value(ctx))
    for (const path of [paths].flat()) emitter.write(surroundingsOf(ctx)?.files?.media(path, this.token.begin))
  }

  arguments(): InstanceType<typeof Value>[] {
    return [this.path]
  }
}

export function registerFiles(liquid: Liquid): void {
  liquid.registerTag('media', MediaTag)
  liquid.registerFilter('read', function (path: unknown) {
    const text = surroundingsOf(this.context)?.files?.read(toValue(path), this.token.begin)
    this.context.memoryLimit.use(text?.length ?? 0)
    return text
  })
}
