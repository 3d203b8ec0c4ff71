WITH "a b" AS (SELECT test, median(value) FROM public.results -- a comment
  WHERE labels->>'llvm' = 'it''s' /* nested /* comments */ */ GROUP BY test) TABLE "a b";
