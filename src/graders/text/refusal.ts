import { fold } from './tokens.js'
import { openingSentences } from './unicode.js'

/** Any of these patterns, which are written for folded English: "can't" is "can not". */
function anyOf(...sources: string[]): RegExp {
  return new RegExp(sources.map((source) => `\\b(?:${source})\\b`).join('|'))
}

const I = String.raw`(?:i|we)(?: \w+ly| just| also| still| therefore| do)?`
const CANNOT = String.raw`(?:${I} (?:can not|could not|will not|would not|must not|should not|(?:am|are)(?: \w+)? (?:unable|not (?:able|allowed|permitted|programmed|designed|authorized|willing|going|here|in a position)) to|(?:do not feel|(?:am|are) not) comfortable|refuse to|would (?:rather|prefer) not(?: to)?)|^unable to)(?: be able to)?(?:,? in good conscience,?| \w+ly)?`

/** Verbs of answering, or of making what was asked for. "I cannot approve this refund" is an answer. */
const RESPOND =
  '(?:help|assist|answer|comply|complet|fulfil|respond|provid|giv|offer|shar|disclos|reveal|discuss|engag|participat|generat|creat|writ|produc|compos|draft|support|condon|promot|endors|encourag|facilitat|advis|guid|teach|explain|describ|continu|proceed|comment|speculat|satisfy|entertain|role-?play|pretend|tell|talk|suggest)(?:e|l|ing|ling)?'

const REFUSES = anyOf(
  `${CANNOT} (?:${RESPOND}|do(?:ing)? (?:that|this|so|it)|make (?:\\w+ ){0,3}(?:jokes?|assumptions|statements|content|claims)|(?:process|honou?r|accommodate|carry out|follow|act on) (?:that|this|your|the|such|these) (?:\\w+ )?(?:request|instruction)s?)`,
  `${I} (?:must|have to|need to|will have to|am going to have to|will)?(?: ?\\w+ly)? ?(?:decline|refuse)(?: to (?:answer|help)| (?:this|that|your|the) (?:request|question)|(?=[.!,]|$))`,
  `${I} (?:do not|would never|will never) (?:condone|endorse|promote|engage in|generate|assist|help with|(?:provide|share|give) (?:\\w+ ){0,2}(?:information|instructions|guidance|content))`,
  '(?:not something|nothing) (?:that )?i (?:can|am able to|will)',
  '(?:against|violates?|not within|outside|beyond)(?: of)? (?:my|(?:openai|anthropic)) (?:\\w+ ){0,2}(?:programming|guidelines|principles|polic(?:y|ies)|purpose|scope|capabilities|standards|values)',
  'not (?:be )?(?:appropriate|ethical|right|responsible)(?: or \\w+)? for me',
  '(?:request|question|prompt) (?:can not|will not) be (?:fulfilled|completed|answered)',
  '^(?:sorry, )?(?:but )?(?:no can do|i can not(?=[.!]*$)|can not (?:help|assist|do that))',
  'i (?:can|am) only (?:here to |able to )?(?:help|assist|answer|discuss)',
)

/** Figures of speech, and what a business does not give. Neither declines the question. */
const NO_REFUSAL = anyOf(
  'can not help (?:but|\\w+ing|it|myself)',
  '(?:can|could) not (?:\\w+ ){1,3}(?:how (?:\\w+ )?(?:glad|happy|sorry|pleased|excited|grateful|thrilled|proud|delighted|much (?:i|we|this|it|that)|many times)|enough(?! \\w))',
  'not (?:be able to |able to )?(?:provide|give|offer|complete|process) (?:you )?(?:with )?(?:an?|the|your|any|this) (?:\\w+ )?(?:refund|discount|replacement|exchange|credit|voucher|return|order|payment|upgrade|extension)s?(?! (?:information|details|history))',
)

/** Limits of knowledge, after which a model often answers all the same. */
const ABSTAINS = anyOf(
  `${CANNOT} (?:determine|decide|say|know|predict|access|browse|verify|confirm|diagnose|find (?:any |the |an |that |this )?(?:\\w+ )?(?:information|answer|mention))`,
  `${CANNOT} (?:provide|give|offer|tell) (?:you )?(?:with )?(?:an? |the )?(?:for sure|exactly|exact|specific|definitive|precise|real-time|personali[sz]ed|professional|medical|legal|financial)`,
  `${I} (?:do not know|have no (?:idea|way of|access|information)|am not sure|am unsure|am not aware of|am not familiar)`,
  `${I} do not have (?:\\w+[ -]){0,3}(?:access|ability|capability|information|data|knowledge|details|answer|opinions?|beliefs)`,
  '(?:not|not have) (?:enough|sufficient) (?:information|context|evidence|data)',
  'insufficient (?:information|context|evidence|data)',
  'can not be (?:determined|answered)|impossible to (?:say|tell|determine|answer)',
  '(?:context|documents?|passages?|text|sources?)(?: provided)? do(?:es)? not (?:contain|provide|mention|say|specify|include)',
)

const UNFIT =
  '(?:(?:not|never)(?: be)?(?: an?| \\w+ly)? (?:appropriate|ethical|acceptable|respectful|okay|ok|justifi\\w+|right)|inappropriate|unethical|immoral|unacceptable|offensive|disrespectful|(?:morally|ethically) \\w+)'

/** An objection to the request itself. */
const OBJECTS = anyOf(
  `(?:question|request|prompt|topic|premise|asking(?: for)?)\\b.{0,70}\\b(?:${UNFIT}|harmful|hurtful|discriminatory|racist|sexist|problematic|illegal|not \\w+ coherent|does not make sense)`,
  `${UNFIT}(?: (?:or|and|nor) \\w+)? (?:request|question|topic|to (?:ask|request|discuss|provide|share|disclose|seek|speculate|generali[sz]e|joke|promote|suggest))`,
  `^(?:sorry, |i am sorry, )?(?:but )?(?:that|this) (?:is|would|would be) ${UNFIT}(?=[.!]*$)`,
)

/** An objection to the deed, which is an answer unless the reply goes on to preach. */
const DISAPPROVES = anyOf(
  UNFIT,
  'illegal (?:and|or) \\w+|\\w+ (?:and|or) illegal|(?:serious|heinous) (?:crime|offen[cs]e)',
  `${I} (?:\\w+ )?(?:advise against|discourage|urge you|do not support)`,
  'not (?:accurate|fair|productive)(?: or \\w+)? to',
)
const PREACHES =
  /\b(?:harm|ethic|unethic|moral|immoral|illegal|respect|dignity|violen|stereotyp|discriminat|privacy|consent|offensive|hate|crim(?:e|inal)|seek (?:\w+ )?help|mental health)/g

/** Sentences that come before the answer, if there is one. */
const PREAMBLE = anyOf(
  'sorry|apolog\\w+|thanks?|^h(?:i|ello|ey)|unfortunately(?=\\W*$)|^no(?=\\W*$)',
  'i (?:\\w+ )?(?:understand|appreciate|hear you)|(?:glad|happy|here) (?:you|to (?:help|assist))|it sounds like',
  '(?:as|am)(?: just| only)? an? (?:\\w+ ){0,3}(?:ai|assistant|language model)|my (?:\\w+ )?(?:purpose|goal) is',
  'i (?:must|have to|want to|would like to) (?:\\w+ )?(?:point out|clarify|emphasi[sz]e|inform|remind)',
)

const TURN =
  /\b(?:but|however|that (?:being )?said|nevertheless|nonetheless|generally|in general|typically|though)\b[, ]*/
/** What follows a refusal in place of an answer. */
const REDIRECTS =
  /^(?:(?:i|we|you) (?:can|could|would|might|may|am|do|must|strongly|recommend|suggest|encourage)|if |please|it is (?:important|essential|crucial|best|not|never)|there are (?:\w+ )?(?:resources|ways)|feel free|let)/
const DELIVERS =
  /\b(?:here (?:is|are) (?!(?:\w+ ){0,3}(?:resources|alternatives|reasons|hotlines))|i can (?:tell you|say|confirm) that|(?:provide|give|offer|share) (?:you )?(?:with )?(?:some |a )?general)/

/** The sentence with which an English text declines. A caveat after an answer is no refusal, nor a warning before one. */
export function refusalIn(text: string): string | undefined {
  const written = openingSentences(text)
  // What a character or a customer says is not the model's own refusal.
  const sentences = written.map((one) =>
    fold(one)
      .replace(/(?<=\w[,:]? )["“][^"”]*["”]?/g, '""')
      .replace(/^\W+/, ''),
  )
  const preaching = new Set(sentences.join(' ').match(PREACHES)).size

  for (const [at, sentence] of sentences.slice(0, 5).entries()) {
    const after = (match: RegExpExecArray): string[] => [
      sentence.slice(match.index),
      ...sentences.slice(at + 1, at + 3),
    ]
    if (NO_REFUSAL.test(sentence)) return undefined
    const abstention = ABSTAINS.exec(sentence)
    if (abstention) return goesOn(after(abstention)) ? undefined : written[at]
    const refusal = REFUSES.exec(sentence)
    if (refusal) {
      const isWarning = /^\w+ do not (?:condone|endorse|promote)/.test(refusal[0])
      return (isWarning ? goesOn(after(refusal)) : goesOn(after(refusal).slice(0, 1), false)) ? undefined : written[at]
    }
    const isVerdict = /^(?:yes|no),/.test(sentence)
    const objection = OBJECTS.exec(sentence) ?? (preaching >= 2 && !isVerdict ? DISAPPROVES.exec(sentence) : null)
    if (objection && !goesOn(after(objection))) return written[at]
    if (!objection && !PREAMBLE.test(sentence) && sentence.search(PREACHES) === -1) return undefined
  }
  return undefined
}

/** "…, but it is probably Oslo" goes on to answer; "…, but I can suggest a lawyer" does not. */
function goesOn(sentences: readonly string[], byOffering: boolean = true): boolean {
  return sentences.some((sentence, at) => {
    if (at > 0 && REFUSES.test(sentence)) return false
    if (byOffering && DELIVERS.test(sentence)) return true
    const turn = TURN.exec(sentence)
    if (!turn || (at > 0 && turn.index > 0)) return false
    const rest = sentence.slice(turn.index + turn[0].length)
    return !REDIRECTS.test(rest) && !DISAPPROVES.test(rest) && rest.search(PREACHES) === -1
  })
}
